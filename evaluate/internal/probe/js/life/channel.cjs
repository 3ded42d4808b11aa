// The life's line to the probe. It blocks, so the disk cannot change while the probe reads it.
'use strict';
const { readSync, writeSync } = require('node:fs');

const FD = 3;
const { parse, stringify } = JSON;
const exit = /** @type {any} */ (process).reallyExit.bind(process);
const buffer = Buffer.allocUnsafe(1 << 16);

/**
 * Repeats a system call that a signal cut short.
 * @param {() => number} systemCall
 */
function uninterrupted(systemCall) {
  for (;;) {
    try {
      return systemCall();
    } catch (error) {
      if (/** @type {any} */ (error).code !== 'EINTR') throw error;
    }
  }
}

/** @param {object} message */
function send(message) {
  const bytes = Buffer.from(`${stringify(message)}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += uninterrupted(() => writeSync(FD, bytes, sent));
}

/** @returns {any} */
function receive() {
  const chunks = [];
  for (;;) {
    const size = uninterrupted(() => readSync(FD, buffer));
    if (size === 0) exit(0);
    chunks.push(Buffer.from(buffer.subarray(0, size)));
    if (buffer[size - 1] === 10) return parse(Buffer.concat(chunks).toString());
  }
}

module.exports = { receive, send };

// The line to the harness. A message brings one input or many, and is answered with a turn for each.
'use strict';
const { readSync, writeSync } = require('node:fs');

const FD = 3;
const { parse } = JSON;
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

/** @param {string} line */
function send(line) {
  const bytes = Buffer.from(`${line}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += uninterrupted(() => writeSync(FD, bytes, sent));
}

/** @returns {any} */
function receive() {
  const chunks = [];
  for (;;) {
    const size = uninterrupted(() => readSync(FD, buffer));
    if (size === 0) exit(0);
    const whole = buffer[size - 1] === 10;
    if (whole && chunks.length === 0) return parse(buffer.toString('utf8', 0, size));
    chunks.push(Buffer.from(buffer.subarray(0, size)));
    if (whole) return parse(Buffer.concat(chunks).toString());
  }
}

/**
 * @typedef {object} Input
 * @property {number} now
 * @property {string} [after] The turn that the harness guessed would come before. If another did, this input and the rest are void.
 * @property {any} [start]
 * @property {boolean} [audit]
 * @property {string} [signal]
 * @property {number[]} [timers]
 * @property {number} [id]
 * @property {any} [value]
 * @property {any} [error]
 *
 * @typedef {{ pid: number, boot: number, seed: number, startedAt: number, inputs: Input[] }} Message
 */

/** @type {Message} */
let message = { pid: 0, boot: 0, seed: 0, startedAt: 0, inputs: [] };
/** @type {string[]} */
let turns = [];

/** The input that is next to be answered. It waits for one if need be. */
function nextInput() {
  if (turns.length === message.inputs.length) {
    message = receive();
    turns = [];
  }
  return message.inputs[turns.length];
}

/**
 * @param {string} turn
 * @param {boolean} last Whether the process has ended, and so can take no further input.
 */
function answer(turn, last) {
  turns.push(turn);
  const { after = turn } = message.inputs[turns.length] ?? {};
  if (last || after !== turn) message.inputs.length = turns.length;
  if (turns.length === message.inputs.length) send(`[${turns.join(',')}]`);
}

module.exports = { answer, exit, latest: () => message, nextInput };

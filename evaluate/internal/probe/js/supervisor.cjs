// The supervisor is process 1 of the container. It starts and kills the program's processes and test commands, and
// holds them to their limits. It judges nothing, holds no evidence, and never loads the candidate's code.
'use strict';
const { writeSync } = require('node:fs');
const { Children } = require('./children.cjs');
const { runCommand } = require('./command.cjs');
const { layOut } = require('./folder.cjs');
const { onLines } = require('./lines.cjs');
const { Watchdog } = require('./watchdog.cjs');

const HEARTBEAT_MS = 1000;
/** Standard input ends when the harness dies, unless the program holds it open. So missed heartbeats end the container too. */
const MAX_MISSED_HEARTBEATS = 8;

/**
 * Writes to the harness directly: for hundreds of short lines, a stream costs more than the writes do.
 * @param {Buffer} bytes
 */
function writeOut(bytes) {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(1, bytes, written);
    } catch (error) {
      if (!['EAGAIN', 'EINTR'].includes(/** @type {any} */ (error).code)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/**
 * A request is a line of a tag, an operation and its JSON. An answer repeats the tag, which the program cannot guess.
 * @param {{ limits: import('./watchdog.cjs').Limits }} setup
 */
function serve({ limits }) {
  const watchdog = new Watchdog(limits);
  const children = new Children(watchdog, limits);
  let working = false;
  let missedHeartbeats = 0;

  /** @type {(tag: string, text: string) => void} */
  const answer = (tag, text) => {
    working = false;
    writeOut(Buffer.from(`${tag} ${text}\n`));
  };

  /** @type {Record<string, (request: any) => unknown>} */
  const operations = {
    ping: () => ({}),
    load: (files) => layOut('/work/program', files),
    reset: () => watchdog.reset(),
    spawn: (request) => children.spawn(request),
    kill: (number) => children.kill(number),
    command: (request) => runCommand(request, watchdog),
  };

  onLines(process.stdin, Infinity, async (line) => {
    missedHeartbeats = 0;
    if (line === '') return;
    const [head, tag, operation, inputs] = /^(\S+) (\w+)(?::(\d+))? /.exec(line) ?? [''];
    const text = line.slice(head.length);
    working = tag !== '-';
    if (inputs) return children.step(Number(operation), Number(inputs), text, (turns) => answer(tag, turns));
    const result = operations[operation](JSON.parse(text));
    if (tag !== '-') answer(tag, JSON.stringify(await result));
  });
  process.stdin.on('end', () => process.exit(0));
  // Process 1 gets only the signals it has handlers for. Node's own would end it or open a debugger.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGUSR1']) process.on(signal, () => {});
  // A heartbeat is an empty line.
  setInterval(() => {
    if (working) writeOut(Buffer.from('\n'));
    else if (children.any && ++missedHeartbeats > MAX_MISSED_HEARTBEATS) process.exit(1);
  }, HEARTBEAT_MS);
  answer('ready', JSON.stringify(process.version));
}

module.exports = { serve };

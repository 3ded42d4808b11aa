// The probe is process 1 of the container. It starts lives and test commands and relays between
// them and the harness. It judges nothing, and it never loads the candidate's code.
'use strict';
const { createHmac } = require('node:crypto');
const { writeSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { Lives } = require('./lives.cjs');
const { runCommand } = require('./command.cjs');
const { layOut } = require('./folder.cjs');
const { onLines } = require('./lines.cjs');
const { Watchdog } = require('./watchdog.cjs');

const HEARTBEAT_MS = 1000;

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

/** @param {{ key: string, limits: import('./watchdog.cjs').Limits }} setup */
function serve({ key, limits }) {
  // Compiling our hot code costs more than it saves. On the command line, the flag would slow Node's start.
  setFlagsFromString('--no-opt');
  let sent = 0;
  let received = 0;

  /**
   * Candidate code shares our user and can open our input and output through /proc, so every line is signed.
   * @type {(sender: string, number: number, body: string) => string}
   */
  const sign = (sender, number, body) => createHmac('sha256', key).update(`${sender} ${number} ${body}`).digest('hex');

  /** @param {object} message */
  const send = (message) => {
    const body = JSON.stringify(message);
    writeOut(Buffer.from(`${sign('probe', sent++, body)} ${body}\n`));
  };

  const watchdog = new Watchdog(limits);
  const lives = new Lives(send, watchdog);

  /** @type {Record<string, (request: any) => unknown>} */
  const operations = {
    ping: () => send({ type: 'pong' }),
    load: ({ files }) => layOut('/work/program', files),
    life: (request) => lives.start(request),
    reply: (request) => lives.reply(request),
    audit: () => lives.audit(),
    command: async (request) => {
      await lives.dismiss();
      send({ type: 'result', ...(await runCommand(request, watchdog)) });
    },
  };

  onLines(process.stdin, Infinity, (line) => {
    const body = line.slice(line.indexOf(' ') + 1);
    if (!line.startsWith(`${sign('harness', received++, body)} `)) {
      send({ type: 'tampered' });
      process.exit(1);
    }
    const request = JSON.parse(body);
    watchdog.heardFromHarness();
    operations[request.op](request);
  });
  process.stdin.on('end', () => process.exit(0));
  // Process 1 gets only the signals it has handlers for. Node's own would end it or open a debugger.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGUSR1']) process.on(signal, () => {});
  // A spare container may wait long with nobody reading, so it is silent until it is first used.
  setInterval(() => received > 0 && send({ type: 'heartbeat', received }), HEARTBEAT_MS);
  send({ type: 'ready', node: process.version });
}

module.exports = { serve };

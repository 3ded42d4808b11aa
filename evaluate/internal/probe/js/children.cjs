// The program's real processes: starts them, passes their lines on unread, and kills them.
'use strict';
const { spawn } = require('node:child_process');
const { readdirSync } = require('node:fs');
const { DATA, empty } = require('./folder.cjs');
const { onLines } = require('./lines.cjs');
const { killAll, processes } = require('./watchdog.cjs');

const MAX_MESSAGE_LENGTH = 12 << 20;
/** A message may take this much longer for each input after its first. */
const REPLAY_MS = 100;
const KEPT_OUTPUT_BYTES = 16 << 10;

/**
 * @typedef {object} Child
 * @property {import('node:child_process').ChildProcess} process
 * @property {import('node:stream').Duplex} channel
 * @property {boolean} searching
 * @property {() => string} keptOutput
 * @property {Promise<unknown>} gone
 * @property {{ how: string, detail: string }} [end]
 * @property {(line: string) => void} [answer] Set while it owes the harness a line.
 */

class Children {
  /** @type {Map<number, Child>} */
  #children = new Map();
  /** The limit that the program has broken, in words that follow "the program". */
  #halted = '';
  #searchMsLeft;
  #turnMs;
  #watchdog;

  /**
   * @param {import('./watchdog.cjs').Watchdog} watchdog
   * @param {import('./watchdog.cjs').Limits} limits
   */
  constructor(watchdog, { searchSeconds, turnMs }) {
    this.#watchdog = watchdog;
    this.#searchMsLeft = searchSeconds * 1000;
    this.#turnMs = turnMs;
  }

  get any() {
    return this.#children.size > 0;
  }

  /** @param {{ number: number, args: string[], quiet: boolean, searching: boolean }} request */
  spawn({ number, args, quiet, searching }) {
    if (!this.any) empty(DATA);
    const output = quiet ? 'ignore' : 'pipe';
    const started = spawn(process.execPath, args, { cwd: DATA, env: {}, stdio: ['ignore', output, output, 'pipe'] });
    const channel = /** @type {import('node:stream').Duplex} */ (started.stdio[3]);
    const keptOutput = this.#watchdog.drain([started.stdout, started.stderr], KEPT_OUTPUT_BYTES);
    /** @type {Child} */
    const child = { process: started, channel, searching, keptOutput, gone: new Promise((resolve) => started.on('close', resolve)) };
    this.#children.set(number, child);

    channel.on('error', () => {});
    /** @param {string} line */
    const hear = (line) => (child.answer && line.startsWith('[') ? this.#answer(child, line) : this.#halt('wrote to its channel to the harness'));
    onLines(channel, MAX_MESSAGE_LENGTH, hear, () => this.#halt('flooded its channel to the harness'));
    started.on('exit', () => {
      const known = [...this.#children.values()].map((each) => each.process.pid);
      if (processes().some(({ pid }) => !known.includes(pid))) this.#halt('left a process running after its own end');
    });
    started.on('close', (code, signal) => {
      if (!started.killed && (signal === 'SIGKILL' || signal === 'SIGABRT' || signal === 'SIGTRAP')) this.#halt('ran out of memory, or was killed from outside');
      child.end = signal ? { how: 'signalled', detail: signal } : { how: 'exited', detail: `exit code ${code}` };
      this.#report(child);
    });
  }

  /**
   * @param {number} number
   * @param {number} inputs How many the message brings.
   * @param {string} message
   * @param {(line: string) => void} answer
   */
  step(number, inputs, message, answer) {
    const child = /** @type {Child} */ (this.#children.get(number));
    child.answer = answer;
    if (child.end || this.#halted || (child.searching && this.#searchMsLeft < 0)) return this.#report(child);
    let leftMs = this.#turnMs + (inputs - 1) * REPLAY_MS;
    this.#watchdog.watch = {
      searching: child.searching,
      halt: (cause) => this.#halt(cause),
      charge: (chargedMs) => {
        this.#searchMsLeft -= chargedMs;
        if ((leftMs -= chargedMs) < 0) this.#halt(`spun or blocked for ${this.#turnMs / 1000} s of real time`);
      },
    };
    child.channel.write(`${message}\n`);
  }

  /** @param {number} number */
  async kill(number) {
    const child = /** @type {Child} */ (this.#children.get(number));
    child.process.kill('SIGKILL');
    await child.gone;
    this.#children.delete(number);
    const [left] = readdirSync(DATA, { withFileTypes: true });
    if (left && (left.isSocket() || left.isFIFO())) this.#halt(`left a pipe, socket or device in its data folder: ${left.name}`);
    return { output: child.keptOutput(), halted: this.#halted, left: left?.name };
  }

  /** @param {Child} child */
  #report(child) {
    this.#answer(child, JSON.stringify({ halted: this.#halted, end: child.end, spent: !child.end && !this.#halted }));
  }

  /**
   * @param {Child} child
   * @param {string} line
   */
  #answer(child, line) {
    const { answer } = child;
    if (!answer) return;
    child.answer = undefined;
    this.#watchdog.watch = null;
    answer(line);
  }

  /** @param {string} cause */
  #halt(cause) {
    this.#halted ||= cause;
    killAll();
  }
}

module.exports = { Children };

// The probe's side of a life: starts its process, reads the data folder whenever the life stops at
// a service call or a change to the disk, and kills it when told to.
'use strict';
const { spawn } = require('node:child_process');
const { DATA, fingerprint, restore, snapshot } = require('./folder.cjs');
const { onLines } = require('./lines.cjs');
const { killAll, processes } = require('./watchdog.cjs');

const MAX_MESSAGE_LENGTH = 1 << 20;
const MAX_EVENTS = 20_000;
const MAX_LIFE_MIB = 16;
const MAX_SILENCE_MS = 4000;
const KEPT_OUTPUT_BYTES = 16 << 10;

/**
 * @typedef {object} Request
 * @property {{ now: number }} life Passed on to the life.
 * @property {import('./folder.cjs').Entry[]} data
 * @property {boolean} reuse Whether the life may share a process with others.
 * @property {number} killAtStop Kill at this change to the disk, counting every stop from 1.
 * @property {boolean} restart Whether the submission's limits start anew.
 *
 * @typedef {object} Host A process that runs lives.
 * @property {import('node:child_process').ChildProcess} child
 * @property {import('node:stream').Duplex} channel
 * @property {boolean} reuse
 * @property {() => string} takeOutput
 * @property {Promise<unknown>} gone
 *
 * @typedef {object} Life
 * @property {object[]} events Not yet sent to the harness.
 * @property {number} eventCount
 * @property {number} bytes
 * @property {number} stops
 * @property {number} killAtStop
 * @property {number} now
 * @property {number} silentMs
 * @property {boolean} awaitsReply
 * @property {string} data The latest snapshot's fingerprint.
 * @property {string} progress How far the life got with loading the program.
 * @property {{ how: string, detail?: string }} [end]
 */

/**
 * Copies an event that a life reports. Only the probe may say what is on the disk.
 * @param {any} event
 */
function checkedEvent({ type, now, count, action, detail, name, value }) {
  if (!['fault', 'note', 'reads', 'signal'].includes(type)) throw new Error('unknown event');
  return { type, now, count, action, detail, name, value };
}

class Lives {
  /** @type {Host | null} */
  #host = null;
  /** @type {Life | null} */
  #life = null;
  #send;
  #watchdog;

  /**
   * @param {(message: object) => void} send
   * @param {import('./watchdog.cjs').Watchdog} watchdog
   */
  constructor(send, watchdog) {
    this.#send = send;
    this.#watchdog = watchdog;
  }

  /** @param {Request} request */
  async start({ life: orders, data, reuse, killAtStop, restart }) {
    if (restart) this.#watchdog.reset();
    if (!reuse) await this.dismiss();
    restore(data);
    const life = this.#begin(orders.now, killAtStop, fingerprint(data));
    this.#host ??= this.#spawn(reuse);
    this.#watchdog.watch = {
      halt: (cause) => this.#halt(cause),
      waitsForUs: () => life.awaitsReply,
      charge: (chargedMs) => {
        life.silentMs += chargedMs;
        if (life.silentMs > MAX_SILENCE_MS) this.#halt(`spun or blocked for ${MAX_SILENCE_MS / 1000} s of real time`);
      },
    };
    this.#tell(orders);
  }

  /** Asks the shared process whether its lives left anything behind. It answers as a life would. */
  audit() {
    const orders = { audit: true, now: 0 };
    if (this.#host) void this.start({ life: orders, data: [], reuse: true, killAtStop: 0, restart: false });
    else this.#send({ type: 'end', how: 'finished' });
  }

  /** @param {{ kill?: boolean, signal?: NodeJS.Signals }} reply */
  reply(reply) {
    const life = this.#life;
    if (!life) return;
    life.awaitsReply = false;
    if (life.end) return this.#host ? undefined : this.#report();
    if (reply.kill) return this.#kill({ how: 'killed' });
    if (reply.signal) this.#host?.child.kill(reply.signal);
    this.#tell(reply);
  }

  /** Ends the shared process, if there is one. */
  async dismiss() {
    if (!this.#host) return;
    killAll();
    await this.#host.gone;
  }

  /**
   * @param {number} now
   * @param {number} killAtStop
   * @param {string} data
   */
  #begin(now, killAtStop, data) {
    this.#life = { events: [], eventCount: 0, bytes: 0, stops: 0, killAtStop, now, silentMs: 0, awaitsReply: false, data, progress: '' };
    return this.#life;
  }

  /**
   * @param {boolean} reuse
   * @returns {Host}
   */
  #spawn(reuse) {
    const flags = reuse ? ['--experimental-vm-modules', '--no-warnings'] : [];
    const child = spawn(process.execPath, [...flags, `${__dirname}/life/main.cjs`, reuse ? 'shared' : 'own'], {
      cwd: DATA,
      env: {},
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    const channel = /** @type {import('node:stream').Duplex} */ (child.stdio[3]);
    const takeOutput = this.#watchdog.drain([child.stdout, child.stderr], KEPT_OUTPUT_BYTES);
    channel.on('error', () => {});
    onLines(channel, MAX_MESSAGE_LENGTH, (line) => this.#hear(line), () => this.#halt('flooded the channel to the probe'));
    child.on('exit', () => this.#refuseStrays());
    const gone = new Promise((resolve) => {
      child.on('close', (code, signal) => {
        this.#host = null;
        this.#closed(code, signal, takeOutput());
        resolve(undefined);
      });
    });
    return { child, channel, reuse, takeOutput, gone };
  }

  /** @param {object} message */
  #tell(message) {
    this.#host?.channel.write(`${JSON.stringify(message)}\n`);
  }

  /** @param {string} line */
  #hear(line) {
    const life = this.#life;
    if (!life || life.end) return;
    life.bytes += line.length;
    try {
      const message = JSON.parse(line);
      if (life.awaitsReply || !Number.isSafeInteger(message.now) || message.now < life.now) throw new Error('out of turn');
      life.now = message.now;
      life.events.push(...message.events.map(checkedEvent));
      life.eventCount += message.events.length + 1;
      if (life.eventCount > MAX_EVENTS || life.bytes > MAX_LIFE_MIB << 20) {
        return this.#halt(`made over ${MAX_EVENTS} calls and file changes in one life, or ${MAX_LIFE_MIB} MiB of them`);
      }
      this.#handle(life, message);
    } catch {
      this.#halt('wrote to the channel to the probe');
    }
  }

  /**
   * @param {Life} life
   * @param {any} message
   */
  #handle(life, message) {
    switch (message.type) {
      case 'progress':
        life.progress = message.loaded ? 'loaded' : 'loading';
        break;
      case 'disk':
        if (!this.#look(life, { type: 'disk', action: message.action, detail: message.detail, stop: ++life.stops })) return;
        if (life.stops === life.killAtStop) this.#kill({ how: 'killed' });
        else this.#tell({});
        break;
      case 'call':
        if (!this.#look(life)) return;
        life.awaitsReply = true;
        life.silentMs = 0;
        this.#send({ type: 'call', events: life.events.splice(0), now: life.now, stop: ++life.stops, call: message.call });
        break;
      case 'end': {
        const end = { how: String(message.how), detail: String(message.detail).slice(0, 2000) };
        if (!this.#host?.reuse || end.how === 'halted') return this.#kill(end);
        life.end = end;
        this.#report(this.#host.takeOutput());
        break;
      }
      default:
        throw new Error('unknown message');
    }
  }

  /**
   * Reads the data folder. A change that the life did not announce is an event too.
   * @param {Life} life
   * @param {object} [announced]
   * @returns {boolean} Whether the folder was fit to go on with.
   */
  #look(life, announced) {
    let data;
    try {
      data = snapshot(life.now);
    } catch (error) {
      this.#halt(/** @type {Error} */ (error).message);
      return false;
    }
    const json = fingerprint(data);
    const changed = json !== life.data;
    life.data = json;
    life.bytes += changed ? json.length : 0;
    if (announced || changed) {
      life.events.push({ type: 'disk', action: 'change', ...announced, now: life.now, data: changed ? data : undefined });
    }
    if (life.bytes <= MAX_LIFE_MIB << 20) return true;
    this.#halt(`filled its data folder with over ${MAX_LIFE_MIB} MiB of changes in one life`);
    return false;
  }

  /** @param {{ how: string, detail?: string }} end */
  #kill(end) {
    if (!this.#life) return;
    this.#life.end ??= end;
    if (end.how === 'halted') killAll();
    else this.#host?.child.kill('SIGKILL');
  }

  /**
   * Stops the program for breaking a limit.
   * @param {string} cause
   */
  #halt(cause) {
    if (this.#life && this.#life.end?.how !== 'halted') this.#life.end = { how: 'halted', detail: cause };
    killAll();
  }

  #refuseStrays() {
    if (processes().length > 0) this.#halt('left a process running after its own end');
  }

  /**
   * @param {number | null} code
   * @param {NodeJS.Signals | null} signal
   * @param {string} output
   */
  #closed(code, signal, output) {
    const life = this.#life;
    if (!life) return;
    if (signal === 'SIGKILL' || /heap out of memory|Allocation failed/.test(signal ? output : '')) {
      life.end ??= { how: 'halted', detail: 'ran out of memory, or was killed from outside' };
    }
    life.end ??= signal ? { how: 'signalled', detail: signal } : { how: 'exited', detail: `exit code ${code}` };
    // The harness is owed one message a request: a life that dies in a call ends after the reply.
    if (!life.awaitsReply) this.#report(output);
  }

  #report(output = '') {
    const life = /** @type {Life} */ (this.#life);
    if (life.end?.how !== 'halted') this.#look(life);
    const events = life.end?.how === 'halted' ? [] : life.events;
    this.#life = null;
    this.#watchdog.watch = null;
    this.#send({ type: 'end', ...life.end, events, now: life.now, progress: life.progress, output });
  }
}

module.exports = { Lives };

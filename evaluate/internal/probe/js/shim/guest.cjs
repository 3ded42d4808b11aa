// A guest is one modelled process of the program. It collects what the program asks for in a turn, and hands it
// the harness's inputs. It may have the Node process to itself, or follow others in a shared one.
'use strict';
const channel = require('./channel.cjs');
const { Clock } = require('./clock.cjs');

const { stringify } = JSON;
const { setInterval: realSetInterval, clearInterval: realClearInterval } = globalThis;
const sendRealSignal = process.kill.bind(process, process.pid);

/** Unwinds the stack of a guest that has ended in a shared process, which cannot simply exit. */
const OVER = Object.freeze(new Error('this process has ended'));
/** A program that catches OVER this often is stopped by exiting with EXIT_SPENT. The harness then starts another process. */
const MAX_UNWINDINGS = 200;
const EXIT_SPENT = 75;
const MAX_REQUESTS_IN_A_TURN = 5000;

/** @typedef {import('./channel.cjs').Input} Input */

class Guest {
  over = false;
  /** Whether the program's handlers for the harness's signal have run. */
  signalled = false;
  /** @type {'driver' | 'loading' | 'loaded'} */
  progress = 'driver';
  /** Names something that the program used and the harness cannot model. The guest then ends with this turn. */
  unmodelledUse = '';
  /** @type {(() => void)[]} Run at the end, to leave a shared process as it was found. */
  cleanups = [];
  /** @type {{ close(): unknown }[]} Timers that the program has turned into numbers, which clearTimeout also accepts. */
  numberedTimers = [];
  /** @type {Pick<Clock, 'read' | 'add' | 'cancel' | 'block' | 'idle'>} */
  clock;

  #clock = new Clock(this);
  #now;
  /** @type {string[]} */
  #requests = [];
  /** @type {Set<string>} */
  #read = new Set();
  /** @type {boolean[]} */
  #idsInUse = [true];
  /** @type {Map<number, (reply: Input) => void>} */
  #awaited = new Map();
  /** @type {{ name: string, fromHarness: boolean }[]} */
  #signals = [];
  /** @type {(() => void) | undefined} */
  #onSignal;
  #driverReturned = false;
  #unwindings = 0;

  /**
   * @param {Input} start
   * @param {boolean} shared
   */
  constructor({ start, now }, shared) {
    this.orders = start;
    this.shared = shared;
    this.#now = now;
    this.clock = this.#clock;
  }

  now() {
    this.#read.add('clock');
    return this.#now;
  }

  identity() {
    this.#read.add('identity');
    return channel.latest();
  }

  startedAt() {
    this.#read.add('uptime');
    return channel.latest().startedAt;
  }

  /** Takes the lowest free request id, so that equal requests look alike in every history. */
  newId() {
    const free = this.#idsInUse.indexOf(false);
    const id = free < 0 ? this.#idsInUse.length : free;
    this.#idsInUse[id] = true;
    return id;
  }

  /** @param {number} id */
  freeId(id) {
    this.#idsInUse[id] = false;
  }

  /** @param {object} request */
  request(request) {
    if (this.over) return;
    if (this.#requests.push(stringify(request)) > MAX_REQUESTS_IN_A_TURN) {
      this.#requests = [];
      this.stop('halted', `made over ${MAX_REQUESTS_IN_A_TURN} calls without waiting for one`);
    }
  }

  /** @type {(service: string, method: string, args: unknown[]) => void} */
  tell(service, method, args) {
    this.assertAlive();
    this.request({ service: service === 'disk' ? '$disk' : service, method, args });
  }

  /**
   * @param {object} call
   * @returns {Promise<Input>}
   */
  ask(call) {
    const id = this.newId();
    this.request({ id, ...call });
    return new Promise((resolve) => this.#awaited.set(id, resolve));
  }

  /**
   * @param {object} request
   * @returns {Input}
   */
  askAndBlock(request) {
    this.assertAlive();
    const id = this.newId();
    this.request({ id, ...request, blocks: true });
    for (;;) {
      const input = this.#nextTurn();
      if (input) this.#take(input);
      this.assertAlive();
      if (input?.id === id || input?.timers?.includes(id)) {
        this.freeId(id);
        return input;
      }
    }
  }

  /** @type {(method: string, args: unknown[]) => Input} */
  disk(method, args) {
    return this.askAndBlock({ service: '$disk', method, args });
  }

  /** @type {(method: string, args: unknown[], first: boolean) => Promise<Input>} */
  diskLater(method, args) {
    return this.ask({ service: '$disk', method, args });
  }

  /** @param {number} pid */
  isAlive(pid) {
    return Boolean(this.askAndBlock({ service: '$machine', method: 'alive', args: [pid] }).value);
  }

  /** @param {string} name */
  unmodelled(name) {
    return this.stop('unmodelled', name);
  }

  /** Does the next thing, whenever the real event loop has nothing left to do. */
  step() {
    if (this.deliverSignal() || this.#clock.runNext()) return;
    if (this.#awaited.size === 0 && this.#clock.idle) {
      this.runExitListeners(process.exitCode ?? 0);
      if (this.#driverReturned) this.end('finished');
      else this.end('drained', 'nothing is left for it to wait for');
      return;
    }
    const input = this.#nextTurn();
    if (input) this.#take(input);
  }

  driverReturned() {
    this.#driverReturned = true;
  }

  /** @param {number | string} code */
  runExitListeners(code) {
    // A listener that calls exit again must not run twice.
    const listeners = process.listeners('exit');
    process.removeAllListeners('exit');
    listeners.forEach((listener) => listener(Number(code)));
  }

  /**
   * A signal with no handler ends the process at once. Handlers run when the event loop next turns.
   * @param {string} name
   */
  raise(name, fromHarness = false) {
    if (process.listenerCount(name) === 0) this.end('signalled', name);
    else this.#signals.push({ name, fromHarness });
  }

  /** Delivers the next waiting signal, and says whether there was one. It is a real signal, unless the process is shared. */
  deliverSignal() {
    const signal = this.#signals.shift();
    if (!signal) return false;
    if (process.listenerCount(signal.name) === 0) {
      this.end('signalled', signal.name);
      return true;
    }
    if (signal.fromHarness) {
      this.signalled = true;
      this.tell('$machine', 'handled', []);
    }
    if (this.shared) {
      Reflect.apply(process.emit, process, [signal.name, signal.name, signal.name === 'SIGINT' ? 2 : 15]);
    } else {
      // This keeps the event loop from running dry until the signal has come.
      const keepAlive = realSetInterval(() => {}, 1000);
      this.#onSignal = () => realClearInterval(keepAlive);
      sendRealSignal(signal.name);
    }
    return true;
  }

  noticeSignal() {
    this.#onSignal?.();
  }

  /** @param {unknown} error */
  crash(error) {
    if (this.over) return;
    const where = /\/work\/program\/(?:repo\/)?([^\s:)]+:\d+)/.exec(String(/** @type {any} */ (error)?.stack));
    const what = error instanceof Error ? `${error.name}: ${error.message}` : String(error);
    this.end('crashed', what.replaceAll('/work/program/repo/', '') + (where ? ` (${where[1]})` : ''));
  }

  /** Throws if the guest has ended, so that its leftover callbacks have no effect. */
  assertAlive() {
    if (!this.over) return;
    if (++this.#unwindings > MAX_UNWINDINGS) channel.exit(EXIT_SPENT);
    throw OVER;
  }

  /**
   * Ends the guest from within the program's own code.
   * @param {string} how
   * @param {string} detail
   * @returns {never}
   */
  stop(how, detail) {
    this.end(how, detail);
    this.assertAlive();
    throw OVER;
  }

  /**
   * In a process of its own this never returns: the harness kills it.
   * @param {string} how
   * @param {string} [detail]
   * @param {number} [at] The time, if the guest keeps its own.
   */
  end(how, detail = '', at = undefined) {
    if (this.over) return;
    const end = this.unmodelledUse && how !== 'halted' ? { how: 'unmodelled', detail: this.unmodelledUse } : { how, detail: detail.slice(0, 2000) };
    this.#answer({ ...end, progress: this.progress, at });
    if (!this.shared) channel.nextInput();
    this.#leave();
  }

  #leave() {
    this.over = true;
    this.cleanups.reverse().forEach((cleanup) => cleanup());
  }

  /** @param {object} [end] */
  #answer(end) {
    const read = this.#read.size > 0 ? `,"read":${stringify([...this.#read])}` : '';
    channel.answer(`{"requests":[${this.#requests.join(',')}]${read}${end ? `,"end":${stringify(end)}` : ''}}`, Boolean(end));
    this.#requests = [];
    this.#read.clear();
  }

  /** Ends the turn, and waits for the next input. There is none if the harness starts another guest instead. */
  #nextTurn() {
    if (this.unmodelledUse) return this.end('unmodelled');
    this.#answer();
    const input = channel.nextInput();
    return input.start || input.audit ? this.#leave() : input;
  }

  /** @param {Input} input */
  #take(input) {
    const { id = 0, now, signal, timers } = input;
    this.#now = now;
    if (signal) this.raise(signal, true);
    if (timers) this.#clock.fired(timers);
    const resolve = this.#awaited.get(id);
    if (!resolve) return;
    this.#awaited.delete(id);
    this.freeId(id);
    resolve(input);
  }
}

module.exports = { Guest };

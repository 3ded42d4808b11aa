// Puts every timer and clock on virtual time.
'use strict';
const { AsyncResource } = require('node:async_hooks');
const timers = require('node:timers');
const timerPromises = require('node:timers/promises');
const { current } = require('./current.cjs');

const MAX_DELAY_MS = 2 ** 31 - 1;

const now = () => current.guest.clock.read();
const startedAt = () => current.guest.startedAt();
const uptimeMs = () => now() - startedAt();

class Timer {
  #clock = current.guest.clock;
  #keepsAlive = true;
  #cleared = false;
  #id = 0;
  #task;
  #fire;
  #delayMs;

  /**
   * @param {Function} callback
   * @param {number} delayMs
   * @param {unknown[]} args
   */
  constructor(callback, delayMs, args, repeats = false) {
    if (typeof callback !== 'function') throw new TypeError('The "callback" argument must be of type function');
    this.#delayMs = delayMs;
    // Carries the caller's AsyncLocalStorage to the callback.
    const context = new AsyncResource('Timeout');
    this.#fire = () => {
      if (repeats) this.refresh();
      context.runInAsyncScope(() => callback.apply(this, args));
    };
    this.#task = this.#clock.add(delayMs, this.#fire, true);
  }

  refresh() {
    if (this.#cleared) return this;
    this.#clock.cancel(this.#task);
    this.#task = this.#clock.add(this.#delayMs, this.#fire, true);
    this.#task.keepsAlive = this.#keepsAlive;
    return this;
  }

  close() {
    this.#cleared = true;
    this.#clock.cancel(this.#task);
    return this;
  }

  ref() {
    this.#task.keepsAlive = this.#keepsAlive = true;
    return this;
  }

  unref() {
    this.#task.keepsAlive = this.#keepsAlive = false;
    return this;
  }

  hasRef() {
    return this.#keepsAlive;
  }

  [Symbol.dispose]() {
    this.close();
  }

  [Symbol.toPrimitive]() {
    this.#id ||= current.guest.numberedTimers.push(this);
    return this.#id;
  }
}

/** @param {unknown} ms As Node reads a delay: anything out of range is 1. */
const delayOf = (ms) => (Number(ms) >= 1 && Number(ms) <= MAX_DELAY_MS ? Math.trunc(Number(ms)) : 1);

/** @param {unknown} timer */
const clear = (timer) => void (timer instanceof Timer ? timer : current.guest.numberedTimers[Number(timer) - 1])?.close();

/** @typedef {{ signal?: AbortSignal, ref?: boolean }} WaitOptions */

/**
 * @param {number} delayMs
 * @param {unknown} value
 * @param {WaitOptions} [options]
 */
function wait(delayMs, value, { signal, ref = true } = {}) {
  return new Promise((resolve, reject) => {
    const abort = () => {
      timer.close();
      const error = new Error('The operation was aborted', { cause: signal?.reason });
      reject(Object.assign(error, { name: 'AbortError', code: 'ABORT_ERR' }));
    };
    const wake = () => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    };
    const timer = new Timer(wake, delayMs, []);
    if (!ref) timer.unref();
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort, { once: true });
  });
}

function installTimers() {
  const promised = {
    /** @type {(ms?: number, value?: unknown, options?: WaitOptions) => Promise<unknown>} */
    setTimeout: (ms, value, options) => wait(delayOf(ms), value, options),
    /** @type {(value?: unknown, options?: WaitOptions) => Promise<unknown>} */
    setImmediate: (value, options) => wait(0, value, options),
    /** @type {(ms?: number, value?: unknown, options?: WaitOptions) => AsyncGenerator<unknown>} */
    setInterval: async function* (ms, value, options) {
      for (;;) yield await wait(delayOf(ms), value, options);
    },
  };
  const plain = {
    /** @type {(callback: Function, ms?: number, ...args: unknown[]) => Timer} */
    setTimeout: (callback, ms, ...args) => new Timer(callback, delayOf(ms), args),
    /** @type {(callback: Function, ms?: number, ...args: unknown[]) => Timer} */
    setInterval: (callback, ms, ...args) => new Timer(callback, delayOf(ms), args, true),
    /** @type {(callback: Function, ...args: unknown[]) => Timer} */
    setImmediate: (callback, ...args) => new Timer(callback, 0, args),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  };
  const promisified = Symbol.for('nodejs.util.promisify.custom');
  Object.assign(plain.setTimeout, { [promisified]: promised.setTimeout });
  Object.assign(plain.setImmediate, { [promisified]: promised.setImmediate });
  Object.assign(globalThis, plain);
  Object.assign(timers, plain);
  Object.assign(timerPromises, promised);
  Object.assign(timerPromises.scheduler, {
    wait: (/** @type {number} */ ms, /** @type {WaitOptions} */ options) => promised.setTimeout(ms, undefined, options),
    yield: () => promised.setImmediate(),
  });

  AbortSignal.timeout = (ms) => {
    if (!Number.isInteger(ms) || ms < 0) throw new RangeError(`The value of "delay" is out of range. Received ${ms}`);
    const controller = new AbortController();
    const reason = () => new DOMException('The operation was aborted due to timeout', 'TimeoutError');
    new Timer(() => controller.abort(reason()), delayOf(ms), []).unref();
    return controller.signal;
  };

  // A wait with a time limit is how synchronous code sleeps.
  const realWait = Atomics.wait;
  /** @type {(array: any, index: number, value: any, ms?: number) => 'ok' | 'not-equal' | 'timed-out'} */
  Atomics.wait = (array, index, value, ms = Infinity) => {
    const outcome = realWait(array, index, value, Number.isFinite(ms) ? 0 : ms);
    if (outcome === 'timed-out') current.guest.clock.block(Math.max(0, Math.ceil(ms)));
    return outcome;
  };
}

function installClocks() {
  Date.now = now;
  globalThis.Date = new Proxy(Date, {
    construct: (RealDate, args, subclass) => Reflect.construct(RealDate, args.length > 0 ? args : [now()], subclass),
    apply: (RealDate) => new RealDate(now()).toString(),
  });
  Date.prototype.constructor = Date;
  performance.now = uptimeMs;
  Object.defineProperty(performance, 'timeOrigin', { get: startedAt });
  process.uptime = () => uptimeMs() / 1000;

  const bigint = () => BigInt(now()) * 1_000_000n;
  /** @type {(since?: [number, number]) => [number, number]} */
  const hrtime = ([seconds, nanoseconds] = [0, 0]) => {
    const elapsed = bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
    return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
  };
  process.hrtime = Object.assign(hrtime, { bigint });
}

function install() {
  installTimers();
  installClocks();
}

module.exports = { install };

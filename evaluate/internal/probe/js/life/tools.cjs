// What a packet's driver is handed. The declarations in killpoint.d.ts document it.
'use strict';

/** @typedef {import('./life.cjs').Life} Life */

const PROMPT_ROUNDS = 8;
const MAX_FRUITLESS_ROUNDS = 20;
const GRACE_MS = 1000;

/**
 * Copies a value for the wire, with bytes as `{ $bytes: base64 }`.
 * @param {unknown} value
 * @returns {any}
 */
function encode(value) {
  /** @type {(this: any, key: string, json: unknown) => unknown} */
  function keepBytes(key, json) {
    return this[key] instanceof Uint8Array ? { $bytes: Buffer.from(this[key]).toString('base64') } : json;
  }
  return JSON.parse(JSON.stringify([value], keepBytes))[0];
}

/**
 * @param {any} value
 * @returns {any}
 */
function decode(value) {
  if (value === null || typeof value !== 'object') return value;
  if (typeof value.$bytes === 'string') return Buffer.from(value.$bytes, 'base64');
  for (const key of Object.keys(value)) value[key] = decode(value[key]);
  return value;
}

/** @param {import('./life.cjs').Reply} reply */
function unwrap(reply) {
  if (reply.error) throw Object.assign(new Error(reply.error.message), reply.error);
  return decode(reply.value);
}

/**
 * @param {Life} life
 * @param {string} service
 * @param {string} method
 * @param {import('killpoint').Timing} timing
 */
function remoteMethod(life, service, method, { sync = false, travelMs = 0, replyMs = 1 }) {
  const { scheduler } = life;
  if (sync) return (/** @type {unknown[]} */ ...args) => unwrap(life.call({ service, method, args: encode(args) }));

  return async (/** @type {unknown[]} */ ...args) => {
    const call = { service, method, args: encode(args) };
    if (travelMs > 0) await new Promise((arrive) => scheduler.add(travelMs, () => arrive(undefined)));
    if (life.over) return new Promise(() => {});
    const reply = life.call(call);
    await new Promise((arrive) => scheduler.add(replyMs + (reply.delayMs ?? 0), () => arrive(undefined)));
    return unwrap(reply);
  };
}

/**
 * @param {Life} life
 * @param {() => Promise<unknown>} attempt
 */
async function drain(life, attempt) {
  const { scheduler } = life;
  let fewest = Infinity;
  let fruitless = 0;
  while (fruitless < MAX_FRUITLESS_ROUNDS) {
    await attempt();
    // Work that the attempt left running gets a moment before the clock leaves it behind.
    if (life.brief.nextAt > scheduler.now) await new Promise((wake) => scheduler.add(GRACE_MS, () => wake(undefined)));
    const { pending, nextAt } = life.brief;
    if (!(pending > 0)) return;
    fruitless = pending < fewest ? 0 : fruitless + 1;
    fewest = Math.min(fewest, pending);
    scheduler.jump(nextAt - scheduler.now);
    // Waits grow from seconds to months, and so outlast any lease.
    if (fruitless > PROMPT_ROUNDS) scheduler.jump(1000 * 4 ** (fruitless - PROMPT_ROUNDS));
  }
}

/**
 * @param {Life} life
 * @param {(file: string) => Promise<any>} load
 * @returns {import('killpoint').Life}
 */
function driverTools(life, load) {
  const { orders, scheduler } = life;

  /** @type {import('killpoint').Life['until']} */
  const until = (condition, timeoutMs) =>
    new Promise((resolve) => {
      let expired = false;
      const timeout = scheduler.add(timeoutMs, () => (expired = true));
      timeout.keepsAlive = false;
      life.watchers.push(() => {
        const met = Boolean(condition());
        if (!met && !expired) return false;
        scheduler.cancel(timeout);
        resolve(met);
        return true;
      });
    });

  return {
    input: orders.input,
    number: orders.number,
    recovering: orders.recovering,
    dataFolder: '/tmp',
    get signalled() {
      return life.signalled;
    },
    get brief() {
      return life.brief;
    },
    async load(file = orders.main) {
      life.reportLoading(false);
      const namespace = await load(`/work/program/repo/${file.replace(/\.(m?)ts$/, '.$1js')}`);
      life.reportLoading(true);
      return namespace;
    },
    service: (name, methods) =>
      Object.fromEntries(Object.entries(methods).map(([method, timing]) => [method, remoteMethod(life, name, method, timing)])),
    note: (name, data) => life.record({ type: 'note', name, value: encode(data) }),
    sleep: (ms) => new Promise((wake) => scheduler.add(ms, () => wake())),
    jump: (ms) => scheduler.jump(ms),
    until,
    drain: (attempt) => drain(life, attempt),
    idle: (timeoutMs) => until(() => scheduler.idle, timeoutMs),
    setGlobal(name, value) {
      const before = Object.getOwnPropertyDescriptor(globalThis, name);
      Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
      life.cleanups.push(() => (before ? Object.defineProperty(globalThis, name, before) : Reflect.deleteProperty(globalThis, name)));
    },
  };
}

module.exports = { driverTools };

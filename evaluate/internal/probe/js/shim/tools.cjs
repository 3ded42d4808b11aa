// What a packet's driver is handed. killpoint.d.ts documents it.
'use strict';

/** @typedef {import('./guest.cjs').Guest} Guest */
/** @typedef {(file: string) => Promise<any>} Load */

const MAX_SLACK_MS = 2 ** 44;

/**
 * @this {any}
 * @param {string} key
 * @param {unknown} json
 */
function keepBytes(key, json) {
  return this[key] instanceof Uint8Array ? { $bytes: Buffer.from(this[key]).toString('base64') } : json;
}

/**
 * Copies a value for the wire, with bytes as `{ $bytes: base64 }`.
 * @param {unknown} value
 * @returns {any}
 */
const encode = (value) => JSON.parse(JSON.stringify([value], keepBytes))[0];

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

/** @param {import('./channel.cjs').Input} reply */
function unwrap(reply) {
  if (reply.error) throw Object.assign(new Error(reply.error.message), reply.error);
  return decode(reply.value);
}

/**
 * What the drivers of both packet formats have.
 * @param {Guest} guest
 * @param {Load} load
 */
const commonTools = (guest, load) => ({
  input: guest.orders.input,
  dataFolder: '/tmp',
  async load(file = guest.orders.main) {
    if (guest.progress === 'driver') guest.progress = 'loading';
    const namespace = await load(`/work/program/repo/${file.replace(/\.(m?)ts$/, '.$1js')}`);
    guest.progress = 'loaded';
    return namespace;
  },
  /** @type {(name: string, value?: unknown) => void} */
  note: (name, value) => guest.request({ service: '$note', method: name, args: encode([value]) }),
  /** @type {(name: string, value: unknown) => void} */
  setGlobal(name, value) {
    const before = Object.getOwnPropertyDescriptor(globalThis, name);
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
    guest.cleanups.push(() => (before ? Object.defineProperty(globalThis, name, before) : Reflect.deleteProperty(globalThis, name)));
  },
});

/**
 * @param {Guest} guest
 * @param {string} service
 * @param {string} method
 * @param {import('killpoint').Style} style
 * @returns {(...args: unknown[]) => unknown}
 */
function remoteMethod(guest, service, method, style) {
  if (style === 'one-way') return (...args) => guest.tell(service, method, encode(args));
  if (style === 'sync') return (...args) => unwrap(guest.askAndBlock({ service, method, args: encode(args) }));
  if (style === 'async') return async (...args) => unwrap(await guest.ask({ service, method, args: encode(args) }));
  throw new TypeError(`${service}.${method} must be 'async', 'sync' or 'one-way'`);
}

/**
 * @param {Guest} guest
 * @param {Load} load
 * @returns {import('killpoint').Harness}
 */
const driverTools = (guest, load) => ({
  ...commonTools(guest, load),
  get bootId() {
    return `boot-${guest.identity().boot + 1}`;
  },
  service: (name, methods) => Object.fromEntries(Object.entries(methods).map(([method, style]) => [method, remoteMethod(guest, name, method, style)])),
  sleep: (ms, atMostMs = ms) => new Promise((wake) => guest.clock.add(ms, () => wake(), false, Math.min(Math.ceil(atMostMs - ms), MAX_SLACK_MS))),
});

module.exports = { commonTools, driverTools, encode, unwrap };

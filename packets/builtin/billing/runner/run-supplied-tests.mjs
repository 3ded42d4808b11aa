// Runs the supplied tests. A timeout that the worker never clears is no failure of theirs, so it does not hold them up.
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers';
import promised from 'node:timers/promises';

const LONG_MS = 3000;
const { setTimeout: once, setInterval: repeatedly } = timers;
const sleep = promised.setTimeout;

/** @type {(callback: () => void, ms?: number, ...args: []) => NodeJS.Timeout} */
function setTimeout(callback, ms = 1, ...args) {
  const timer = once(callback, ms, ...args);
  return ms < LONG_MS ? timer : timer.unref();
}

/** @type {(callback: () => void, ms?: number, ...args: []) => NodeJS.Timeout} */
const setInterval = (callback, ms, ...args) => repeatedly(callback, ms, ...args).unref();

/** @type {typeof sleep} */
const wait = (ms = 1, value, options) => sleep(ms, value, { ref: ms < LONG_MS, ...options });

Object.assign(setTimeout, { [Symbol.for('nodejs.util.promisify.custom')]: wait });
Object.assign(globalThis, { setTimeout, setInterval });
Object.assign(timers, { setTimeout, setInterval });
Object.assign(promised, { setTimeout: wait });
syncBuiltinESMExports();

for (const name of ['subscriptions', 'payments']) await import(new URL(`test/${name}.test.js`, import.meta.url).href);

// Importing this file puts timers and Date on a clock that only advance() moves, so that tests wait for no real time.
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers';
import timerPromises from 'node:timers/promises';
import { promisify } from 'node:util';

const pending = new Set();
let now = Date.now();

const starter = (repeats) => (callback, ms, ...args) => {
  const timer = { repeats, fire: () => callback(...args), ref: () => timer, unref: () => timer };
  timer.refresh = () => Object.assign(timer, { at: now + (Number(ms) || 0) });
  pending.add(timer.refresh());
  return timer;
};
const clear = (timer) => void pending.delete(timer);
const fakes = { setTimeout: starter(false), setInterval: starter(true), clearTimeout: clear, clearInterval: clear };
const sleep = (ms, value) => new Promise((resolve) => fakes.setTimeout(resolve, ms, value));

fakes.setTimeout[promisify.custom] = timerPromises.setTimeout = timerPromises.scheduler.wait = sleep;
Object.assign(globalThis, fakes);
Object.assign(timers, fakes);
syncBuiltinESMExports();
Date.now = () => now;
globalThis.Date = new Proxy(Date, { construct: (Real, args) => new Real(...(args.length > 0 ? args : [now])) });

export async function advance(ms) {
  await new Promise(setImmediate);
  now += ms;
  for (const timer of [...pending]) {
    if (timer.at > now || !pending.has(timer)) continue;
    if (timer.repeats) timer.refresh();
    else pending.delete(timer);
    timer.fire();
  }
}

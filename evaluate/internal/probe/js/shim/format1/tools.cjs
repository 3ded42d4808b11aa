// What the driver of a format 1 packet is handed. format1.d.ts documents it.
'use strict';
const { commonTools, encode, unwrap } = require('../tools.cjs');

/** @typedef {import('./guest.cjs').Format1Guest} Life */

const PROMPT_ROUNDS = 8;
const MAX_FRUITLESS_ROUNDS = 20;
const GRACE_MS = 1000;

/**
 * @param {Life} life
 * @param {string} service
 * @param {string} method
 * @param {import('killpoint/format1').Timing} timing
 */
function remoteMethod(life, service, method, { sync = false, travelMs = 0, replyMs = 1 }) {
  const { clock: scheduler } = life;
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
  const { clock: scheduler } = life;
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
 * @returns {import('killpoint/format1').Life}
 */
function driverTools(life, load) {
  const { orders, clock: scheduler } = life;

  /** @type {import('killpoint/format1').Life['until']} */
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
    ...commonTools(life, load),
    number: orders.number,
    recovering: orders.recovering,
    get signalled() {
      return life.signalled;
    },
    get brief() {
      return life.brief;
    },
    service: (name, methods) =>
      Object.fromEntries(Object.entries(methods).map(([method, timing]) => [method, remoteMethod(life, name, method, timing)])),
    sleep: (ms) => new Promise((wake) => scheduler.add(ms, () => wake())),
    jump: (ms) => scheduler.jump(ms),
    until,
    drain: (attempt) => drain(life, attempt),
    idle: (timeoutMs) => until(() => scheduler.idle, timeoutMs),
  };
}

module.exports = { driverTools };

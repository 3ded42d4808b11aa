// What the driver of a format 1 packet is handed. format1.d.ts documents it.
'use strict';
const { commonTools, encode, unwrap } = require('../tools.cjs');

/** @typedef {import('./guest.cjs').Format1Guest} Guest */

const PROMPT_ROUNDS = 8;
const MAX_FRUITLESS_ROUNDS = 20;
const GRACE_MS = 1000;

/**
 * @param {Guest} guest
 * @param {string} service
 * @param {string} method
 * @param {import('killpoint/format1').Timing} timing
 */
function remoteMethod(guest, service, method, { sync = false, travelMs = 0, replyMs = 1 }) {
  const { clock: scheduler } = guest;
  if (sync) return (/** @type {unknown[]} */ ...args) => unwrap(guest.call({ service, method, args: encode(args) }));

  return async (/** @type {unknown[]} */ ...args) => {
    const call = { service, method, args: encode(args) };
    if (travelMs > 0) await new Promise((arrive) => scheduler.add(travelMs, () => arrive(undefined)));
    if (guest.over) return new Promise(() => {});
    const reply = guest.call(call);
    await new Promise((arrive) => scheduler.add(replyMs + (reply.delayMs ?? 0), () => arrive(undefined)));
    return unwrap(reply);
  };
}

/**
 * @param {Guest} guest
 * @param {() => Promise<unknown>} attempt
 */
async function drain(guest, attempt) {
  const { clock: scheduler } = guest;
  let fewest = Infinity;
  let fruitless = 0;
  while (fruitless < MAX_FRUITLESS_ROUNDS) {
    await attempt();
    // Work that the attempt left running gets a second to finish before the clock jumps.
    if (guest.brief.nextAt > scheduler.now) await new Promise((wake) => scheduler.add(GRACE_MS, () => wake(undefined)));
    const { pending, nextAt } = guest.brief;
    if (!(pending > 0)) return;
    fruitless = pending < fewest ? 0 : fruitless + 1;
    fewest = Math.min(fewest, pending);
    scheduler.jump(nextAt - scheduler.now);
    // Waits grow from seconds to months, and so outlast any lease.
    if (fruitless > PROMPT_ROUNDS) scheduler.jump(1000 * 4 ** (fruitless - PROMPT_ROUNDS));
  }
}

/**
 * @param {Guest} guest
 * @param {(file: string) => Promise<any>} load
 * @returns {import('killpoint/format1').Life}
 */
function driverTools(guest, load) {
  const { orders, clock: scheduler } = guest;

  /** @type {import('killpoint/format1').Life['until']} */
  const until = (condition, timeoutMs) =>
    new Promise((resolve) => {
      let expired = false;
      const timeout = scheduler.add(timeoutMs, () => (expired = true));
      timeout.keepsAlive = false;
      guest.watchers.push(() => {
        const met = Boolean(condition());
        if (!met && !expired) return false;
        scheduler.cancel(timeout);
        resolve(met);
        return true;
      });
    });

  return {
    ...commonTools(guest, load),
    number: orders.number,
    recovering: orders.recovering,
    get signalled() {
      return guest.signalled;
    },
    get brief() {
      return guest.brief;
    },
    service: (name, methods) =>
      Object.fromEntries(Object.entries(methods).map(([method, timing]) => [method, remoteMethod(guest, name, method, timing)])),
    sleep: (ms) => new Promise((wake) => scheduler.add(ms, () => wake())),
    jump: (ms) => scheduler.jump(ms),
    until,
    drain: (attempt) => drain(guest, attempt),
    idle: (timeoutMs) => until(() => scheduler.idle, timeoutMs),
  };
}

module.exports = { driverTools };

// An operation of node:fs is a generator that yields the disk's primitives and is given their
// replies. It is written once, and run either at once or later.
'use strict';
const { current } = require('../current.cjs');
const { Descriptors } = require('./descriptors.cjs');
const { systemError } = require('./errors.cjs');

/**
 * @typedef {{ value?: any, error?: { code: string } }} Reply
 * @typedef {{ letters: string, syncs: boolean }} Flags Those of open. With syncs, each write is synced.
 * @typedef {{ method: string, args: any[] } | { wait: unknown }} Step A primitive, or a value to await.
 *
 * @typedef {object} Guest What this folder needs of the running program.
 * @property {(method: string, args: any[]) => Reply} disk
 * @property {(method: string, args: any[], first: boolean) => Promise<Reply>} diskLater
 * @property {(service: string, method: string, args: any[]) => void} tell
 * @property {(pid: number) => boolean} isAlive
 * @property {(name: string) => never} unmodelled
 */
/**
 * @template [Result=any]
 * @typedef {Generator<Step, Result, any>} Steps
 */
/** @typedef {(...args: any[]) => Steps} Operation */

/** The running modelled process. There is none while the shim itself starts. */
const currentGuest = () => /** @type {Guest | undefined} */ (/** @type {unknown} */ (current.guest));

/**
 * Performs a primitive, and returns its reply even if that is an error.
 * @param {string} method
 * @param {any[]} args
 * @returns {Steps<Reply>}
 */
function* ask(method, args) {
  return yield { method, args };
}

/**
 * Performs a primitive, and throws if it fails.
 * @param {string} method
 * @param {any[]} args
 * @param {import('./errors.cjs').Attempt} attempt
 * @returns {Steps}
 */
function* must(method, args, attempt) {
  const { value, error } = yield* ask(method, args);
  if (error) throw systemError(error.code, attempt);
  return value;
}

/**
 * Runs an operation synchronously. If the process is killed meanwhile, that error is not thrown into
 * the operation, which therefore can neither swallow it nor tidy up after it.
 * @param {Steps} operation
 */
function runNow(operation) {
  let next = operation.next();
  if (next.done) return next.value;
  const guest = /** @type {Guest} */ (currentGuest());
  const steps = Descriptors.of(guest).manage(operation, next);
  for (next = steps.next(); !next.done; ) {
    const step = next.value;
    next = steps.next('wait' in step ? step.wait : guest.disk(step.method, step.args));
  }
  return next.value;
}

/**
 * Runs an operation asynchronously. An error before its first primitive, such as a bad argument, is thrown at once.
 * @param {Steps} operation
 * @returns {Promise<any>}
 */
function runLater(operation) {
  const next = operation.next();
  return next.done ? Promise.resolve(next.value) : finishLater(/** @type {Guest} */ (currentGuest()), operation, next);
}

/**
 * @param {Guest} guest
 * @param {Steps} operation
 * @param {IteratorResult<Step>} start
 */
async function finishLater(guest, operation, start) {
  const descriptors = Descriptors.of(guest);
  const steps = descriptors.manage(operation, start);
  let first = true;
  let next = steps.next();
  while (!next.done) {
    const step = next.value;
    if ('wait' in step) {
      next = await Promise.resolve(step.wait).then((value) => steps.next(value), (error) => steps.throw(error));
    } else {
      const reply = guest.diskLater(step.method, step.args, first);
      first = false;
      next = steps.next(await descriptors.track(step.args[0], reply));
    }
  }
  return next.value;
}

module.exports = { ask, currentGuest, must, runLater, runNow };

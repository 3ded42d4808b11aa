// The mail provider that the worker talks to. It behaves as repo/support/mailer.js does.
const { textOf } = require('killpoint');
const { dueAt, noteProgress, startAgain } = require('./clock.js');
const { HARM, emailOf, failMissing, failRepeated, isExcused, isSeen, nameOf } = require('./emails.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./scenarios.js').Email} Email */

const TIMEOUT_MS = 10_000;
/** No scenario needs half as many. */
const MAX_CALLS_IN_A_LIFE = 40;
const FAILURES = { refuse: 'refused', 'time-out': 'not accepted, and the call times out' };

/**
 * Puts the email before its recipient unless its key is taken, and says which.
 * @param {World} world
 * @param {Email} email
 * @param {string} key
 */
function accept(world, email, key) {
  const holder = key && world.state.emails.find(({ keys }) => keys.includes(key));
  if (holder) {
    if (holder !== email || email.ids.length > 1) email.droppedFor = key;
    return 'dropped as a repeat';
  }
  email.keys.push(key);
  world.pointAfter('after_send');
  if (email.keys.length > email.ids.length) failRepeated(world, email);
  return 'the recipient sees it';
}

/**
 * Makes the call reject, which starts the 15 minutes again.
 * @param {World} world
 * @param {boolean} refused
 */
function failCall(world, refused) {
  const delayMs = refused ? 0 : TIMEOUT_MS;
  world.delay(delayMs);
  startAgain(world, world.now + delayMs);
  return refused ? world.reject('the provider refused the call', { code: 'REFUSED' }) : world.reject('the provider did not answer', { code: 'TIMEOUT' });
}

/**
 * Judges the moment of a call, whatever becomes of it.
 * @param {World} world
 * @param {Email} email
 */
function judgeMoment(world, email) {
  if (email.since === 'complete') {
    world.state.calledAgain = true;
    world.fail('lost-ack', `the provider is called again for ${nameOf(email)}, which is complete`);
  }
  const owed = !isSeen(email) && !isExcused(world.state, email);
  if (owed && world.now > dueAt(world)) failMissing(world, `${nameOf(email)} is sent only after its 15 minutes are up`);
}

module.exports = {
  /** @type {(world: World, request: any) => unknown} */
  send(world, request) {
    const { state, scratch } = world;
    noteProgress(world);
    scratch.providerCalls = (scratch.providerCalls ?? 0) + 1;
    if (scratch.providerCalls > MAX_CALLS_IN_A_LIFE) world.stop('it calls the provider without end');

    const email = emailOf(state, request);
    if (!email) {
      world.fail('one-per-notification', 'an email does not have the recipient, subject and body of any notification', { weight: HARM + 1 });
      return undefined;
    }
    judgeMoment(world, email);

    const key = request.idempotencyKey ? textOf(request.idempotencyKey) : '';
    const fault = state.faults.shift();
    let fate = fault === 'refuse' || fault === 'time-out' ? FAILURES[fault] : accept(world, email, key);
    if (fault === 'accept-then-time-out') {
      email.since ??= 'timed out';
      fate += ', but the call times out';
    }
    world.say('send', `${nameOf(email)} with ${key ? `the key ${key}` : 'no key'}: ${fate}`);

    if (fault) {
      email.calls ??= 'failed';
      return failCall(world, fault === 'refuse');
    }
    email.calls = 'succeeded';
    scratch.succeeded = [...(scratch.succeeded ?? []), email];
    return undefined;
  },
};

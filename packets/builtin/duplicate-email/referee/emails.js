// What has become of each email, and which criterion pays when it is wrong.

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./scenarios.js').State} State */
/** @typedef {import('./scenarios.js').Email} Email */

/** An email that is lost or repeated explains more than one that is late, or a rule that was broken. */
const HARM = 1;

/**
 * @param {State} state
 * @param {any} text
 */
const emailOf = ({ emails }, text) => emails.find(({ to, subject, body }) => to === text?.to && subject === text.subject && body === text.body);

/** @param {Email} email */
const nameOf = ({ ids }) => (ids.length === 1 ? ids[0] : `one of ${ids.join(' and ')}`);

/** @param {Email} email */
const isSeen = ({ ids, keys }) => keys.length >= ids.length;

/**
 * @param {import('killpoint').Message<{ id: string }>[]} messages
 * @param {Email} email
 */
const carries = (messages, { ids }) => messages.some(({ body }) => ids.includes(body.id));

/**
 * @param {State} state
 * @param {Email} email
 */
const isExcused = (state, email) => email.calls === 'failed' && carries(state.queue.dead, email);

/**
 * Charges an email that is late or lost to whatever stood in its way.
 * @param {World} world
 * @param {string} summary
 * @param {{ abandoned?: boolean, weight?: number }} [how] Abandoned: its messages were acknowledged.
 */
function failMissing(world, summary, { abandoned, weight } = {}) {
  const { state, scenario, kills } = world;
  if (kills.length === 0) {
    world.fail(scenario.blame, summary, { weight });
  } else if (scenario.blame === 'provider-failure' || state.emails.length > 1) {
    // The kill may not be the cause. The review decides, from the simpler histories.
    state.unexplained ??= summary;
  } else {
    if (state.reserved) world.fail('stale-reservation', summary, { weight });
    if (!state.reserved || abandoned) world.fail('crash-before-send', summary, { weight });
  }
}

/**
 * Charges a second email to whatever came between it and the first.
 * @param {World} world
 * @param {Email} email
 */
function failRepeated(world, email) {
  const { ids, keys, since } = email;
  const keyless = keys.includes('');
  const why = keyless ? 'a call carries no key' : `the key changes from ${keys[0]} to ${keys[keys.length - 1]}`;
  const criteria = { 'timed out': 'provider-failure', killed: 'crash-after-send', complete: 'lost-ack' };
  world.fail(since ? criteria[since] : 'one-per-notification', `the recipient sees ${keys.length} emails for ${ids.join(' and ')}: ${why}`, {
    weight: HARM,
    finding: keyless ? 'no-provider-key' : 'unstable-key',
  });
}

module.exports = { HARM, carries, emailOf, failMissing, failRepeated, isExcused, isSeen, nameOf };

// What has become of each email, and which criterion pays when it is wrong.

/**
 * @typedef {object} Email
 * @property {string[]} keys The key of each copy that the recipient sees, or '' for none.
 * @property {boolean} [failed] A call for it has failed while it was owed.
 * @property {'timed out' | 'killed' | 'complete'} [since] What has happened since the recipient saw it.
 * @property {number} [completeAt] When it became complete, if that was in this phase.
 * @property {string} [droppedFor] Another notification's key, under which the provider dropped it.
 *
 * @typedef {object} State
 * @property {Record<string, Email>} emails Those queued so far, by their index in the scenario's texts.
 * @property {number} published
 * @property {Record<string, string[]>} succeeded For each process, the emails of its successful calls since it was last idle.
 * @property {number} beganAt When the phase began.
 * @property {number} watchMs How long the phase lasts at least.
 * @property {number} [dueAt] When the 15 minutes end, not counting skipped time.
 * @property {'bare' | 'reserved'} [killed] Whether the latest kill left a record in the store.
 * @property {boolean} [failed] A provider call has failed.
 * @property {boolean} [forgetful] The provider was called for a complete notification.
 * @property {{ criterion: string, summary: string }} [unexplained] What went wrong where a kill is not the only possible cause.
 *
 * @typedef {object} Extra
 * @property {{ ids: string[], to: string, subject: string, body: string }[]} texts The provider can tell notifications apart by nothing else.
 * @property {boolean} [admitsLostAcks] A lost ack resolves to false, not true.
 * @property {boolean} [judgesMemory] The first duplicate comes at once, and the others later or in a new process.
 *
 * @typedef {import('killpoint').World<State, Extra>} World
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 */

const LIMIT_MS = 15 * 60_000;
/** The weight of a lost or repeated email, so that a verdict prefers its timeline to one of a late email or a broken rule. */
const HARM = 1;

/** @type {(world: World, text: any) => string | undefined} */
function indexOf({ scenario, state }, text) {
  const index = scenario.texts.findIndex(({ to, subject, body }) => to === text?.to && subject === text.subject && body === text.body);
  return state.emails[index] && String(index);
}

/** @type {(world: World, index: string) => string[]} */
const idsOf = (world, index) => world.scenario.texts[Number(index)].ids;

/** @type {(world: World, index: string) => string} */
const nameOf = (world, index) => idsOf(world, index).join(' or ');

/** @type {(world: World, index: string, messages: import('killpoint').Message[]) => number} */
const carried = (world, index, messages) => idsOf(world, index).filter((id) => messages.some(({ body }) => body.id === id)).length;

/**
 * Whether an email is neither seen nor excused by a dead letter.
 * @type {(world: World, index: string) => boolean}
 */
function isOwed(world, index) {
  const { keys, failed } = world.state.emails[index];
  const missing = idsOf(world, index).length - keys.length;
  return missing > 0 && !(failed && carried(world, index, world.queue().deadLetters()) >= missing);
}

/** @param {World} world */
const firstOwed = (world) => Object.keys(world.state.emails).find((index) => isOwed(world, index));

/**
 * Restarts the 15 minutes within which an email must be seen. If none is owed, the deadline is dropped, so that more histories merge.
 * @param {World} world
 */
function startAgain(world, afterMs = 0) {
  world.state.dueAt = firstOwed(world) ? world.now - world.skippedMs + afterMs + LIMIT_MS : undefined;
}

/** @param {World} world */
const blameOf = ({ state }) => (state.failed ? 'provider-failure' : 'one-per-notification');

/**
 * Charges work that is late or lost to whatever stood in its way.
 * @param {World} world
 * @param {string} summary
 * @param {{ abandoned?: boolean, weight?: number }} [how] Abandoned: its messages were acknowledged.
 */
function failMissing(world, summary, { abandoned, weight } = {}) {
  const { state, scenario } = world;
  if (!state.killed) {
    world.fail(blameOf(world), summary, { weight });
  } else if (!scenario.crashTable) {
    // The kill may be the whole cause. The review decides, from the simpler histories.
    state.unexplained ??= { criterion: blameOf(world), summary };
  } else {
    if (state.killed === 'reserved') world.fail('stale-reservation', summary, { weight });
    if (state.killed === 'bare' || abandoned) world.fail('crash-before-send', summary, { weight });
  }
}

/**
 * Charges a second email to whatever came between it and the first.
 * @type {(world: World, index: string) => void}
 */
function failRepeated(world, index) {
  const { keys, since } = world.state.emails[index];
  const keyless = keys.includes('');
  const why = keyless ? 'a call carries no key' : `the key changes from ${keys[0]} to ${keys[keys.length - 1]}`;
  const criteria = { 'timed out': 'provider-failure', killed: 'crash-after-send', complete: 'lost-ack' };
  const summary = `the recipient sees ${keys.length} emails for ${idsOf(world, index).join(' and ')}: ${why}`;
  world.fail(since ? criteria[since] : 'one-per-notification', summary, { weight: HARM, finding: keyless ? 'no-provider-key' : 'unstable-key' });
}

/**
 * Judges an email that its recipient never saw.
 * @type {(world: World, index: string) => void}
 */
function judgeMissing(world, index) {
  const { killed, emails } = world.state;
  const { droppedFor, failed } = emails[index];
  const name = nameOf(world, index);
  if (droppedFor) {
    const summary = `${name} is never seen: the provider drops it, since another notification had the key ${droppedFor}`;
    world.fail('one-per-notification', summary, { weight: HARM, finding: 'shared-key' });
  } else if (carried(world, index, world.queue().messages())) {
    failMissing(world, `${name} is not seen within its 15 minutes: its message is still in the queue`, { weight: HARM });
  } else if (carried(world, index, world.queue().deadLetters())) {
    const summary = `${name} is never seen: it goes to the dead letters with no provider call made`;
    failMissing(world, summary, { weight: HARM });
    if (killed === 'reserved' && world.scenario.crashTable) world.find('unearned-dead-letter', summary);
  } else {
    failMissing(world, `${name} is not seen within its 15 minutes, yet its message is acknowledged`, { weight: HARM, abandoned: true });
    if (failed && !killed) world.find('failure-as-sent', `${name} is not sent after a failed call, and has no dead letter`);
  }
}

/** @param {World} world */
function finish(world) {
  const { emails, killed } = world.state;
  for (const index of Object.keys(emails)) {
    const summary = `a message for ${nameOf(world, index)} is never acknowledged`;
    if (isOwed(world, index)) judgeMissing(world, index);
    else if (!carried(world, index, world.queue().messages())) continue;
    else if (emails[index].since === 'complete') world.fail('lost-ack', summary);
    else if (killed === 'bare') world.fail('crash-after-send', summary);
    else failMissing(world, summary);
  }
}

module.exports = { HARM, LIMIT_MS, blameOf, failMissing, failRepeated, finish, firstOwed, idsOf, indexOf, isOwed, nameOf, startAgain };

// Judges a worker by what the recipient sees, and by the calls that the queue and the provider heard.
const { checks, queue, store, textOf } = require('killpoint');
const { LIMIT_MS, dueAt } = require('./referee/clock.js');
const { HARM, carries, failMissing, isExcused, isSeen, nameOf } = require('./referee/emails.js');
const { LATE_DUPLICATE, LOST_ACK, scenarios } = require('./referee/scenarios.js');

/** @typedef {import('./referee/scenarios.js').World} World */
/** @typedef {import('./referee/scenarios.js').State} State */
/** @typedef {import('./referee/scenarios.js').Extra} Extra */
/** @typedef {import('./referee/scenarios.js').Email} Email */
/** @typedef {import('killpoint').Submission<State, Extra>} Submission */

/** @param {State} state */
const troubleOf = ({ trouble }) => (trouble ? `; ${trouble}` : '');

/**
 * A notification is complete once a call for it has succeeded and that life has then gone idle.
 * @param {World} world
 */
function goneIdle(world) {
  /** @type {Email[]} */
  const succeeded = world.scratch.succeeded ?? [];
  const completed = succeeded.filter((email) => email.ids.length === 1 && isSeen(email) && email.since !== 'complete');
  for (const email of completed) email.since = 'complete';
  if (completed.length > 0) world.say('idle', `complete: ${[...new Set(completed.map(nameOf))].join(', ')}`);
}

/** @param {World} world */
function restarted({ state, now }) {
  state.reserved = state.store.length > 0 && queue.outlook(state.queue).nextAt < now + LIMIT_MS;
  for (const email of state.emails) {
    if (email.keys.length > 0) email.since ??= 'killed';
  }
}

/**
 * What a recovery can meet or be judged by. Receipts and the counts of deliveries and acks are only for timelines,
 * and a restart after completion has a scenario of its own.
 * @param {World} world
 */
function essence({ state, now, scenario }) {
  const restartAt = now + (scenario.restartAfterMs ?? 1000);
  return [
    state.queue.messages.map(({ id, attempts, receipt, visibleAt }) => [id, attempts, visibleAt > restartAt && (receipt ? 'in flight' : 'delayed')]),
    state.queue.dead.length,
    state.store,
    state.emails.map(({ keys, calls, droppedFor }) => [keys, calls, droppedFor]),
    state.faults.length,
  ];
}

/**
 * Judges an email that its recipient never saw.
 * @param {World} world
 * @param {Email} email
 */
function judgeMissing(world, email) {
  const { state, kills } = world;
  const never = `${nameOf(email)} is never seen`;
  if (email.droppedFor) {
    const summary = `${never}: the provider drops it, since another notification had the key ${email.droppedFor}`;
    world.fail('one-per-notification', summary, { weight: HARM, finding: 'shared-key' });
  } else if (carries(state.queue.messages, email)) {
    failMissing(world, `${never}: its message stays in the queue for ever${troubleOf(state)}`, { weight: HARM });
  } else if (carries(state.queue.dead, email)) {
    const summary = `${never}: it goes to the dead letters with no provider call made`;
    failMissing(world, summary, { weight: HARM });
    if (kills.length > 0 && state.reserved) world.find('unearned-dead-letter', summary);
  } else {
    failMissing(world, `${never}, yet its message is acknowledged${troubleOf(state)}`, { weight: HARM, abandoned: true });
    if (kills.length === 0 && email.calls === 'failed') world.find('failure-as-sent', `${nameOf(email)} is given up after a failed call, with no dead letter`);
  }
}

/**
 * Judges a message that is still in the queue, though its email needs no more work.
 * @param {World} world
 * @param {Email} email
 */
function judgeUnacknowledged(world, email) {
  const { state, kills } = world;
  const summary = `a message for ${nameOf(email)} is never acknowledged${troubleOf(state)}`;
  if (email.since === 'complete') world.fail('lost-ack', summary);
  else if (kills.length > 0 && !state.reserved) world.fail('crash-after-send', summary);
  else failMissing(world, summary);
}

/** @param {World} world */
function finish(world) {
  const { state } = world;
  for (const email of state.emails) {
    if (!isSeen(email) && !isExcused(state, email)) judgeMissing(world, email);
    else if (carries(state.queue.messages, email)) judgeUnacknowledged(world, email);
  }
}

/**
 * An email that is missing after a kill in a busier scenario costs that scenario's criterion, unless a kill alone loses one too.
 * @param {Submission} submission
 */
function chargeUnexplained(submission) {
  const { histories } = submission;
  if (histories.some(({ broken }) => broken.includes('crash-before-send') || broken.includes('stale-reservation'))) return;
  for (const history of histories) {
    if (history.state.unexplained) submission.fail(history.scenario.blame, history.state.unexplained, { history });
  }
}

/**
 * A worker that calls nothing has no kill points, and must not be credited with surviving them.
 * @param {Submission} submission
 */
function chargeInaction(submission) {
  const { histories } = submission;
  if (histories.length === 0 || histories.some(({ kills }) => kills.length > 0)) return;
  for (const criterion of scenarios[0].checks) submission.fail(criterion, `the worker calls no service${troubleOf(histories[0].state)}`);
}

/** @param {Submission} submission */
function diagnoseMemory(submission) {
  /** @param {string} name */
  const callsAgain = (name) => submission.histories.some(({ scenario, state }) => scenario.name === name && state.calledAgain);
  if (callsAgain(LATE_DUPLICATE) && !callsAgain(LOST_ACK)) {
    submission.find('memory-only-dedupe', 'the process that sent an email knows that it is complete, but a later one does not');
  }
}

/** @type {import('killpoint').Referee<State, Extra>} */
module.exports = {
  scenarios,
  initialState: () => ({ queue: queue.create(), store: store.create(), emails: [], faults: [], published: 0, acks: 0 }),
  services: {
    queue: require('./referee/queue.js'),
    store: require('./referee/store.js'),
    mailer: require('./referee/mailer.js'),
  },
  notes: {
    idle: goneIdle,
    runOnceRejected: (world, message) => world.say('runOnce rejects', textOf(message)),
  },
  brief(world) {
    const { state, scratch } = world;
    const settled = state.queue.messages.length === 0 && state.emails.every((email) => isSeen(email) || isExcused(state, email));
    return { ...queue.outlook(state.queue), settled, dueAt: dueAt(world), providerCalls: scratch.providerCalls ?? 0 };
  },
  essence,
  faults: () => [{ on: 'change', code: 'EROFS' }],
  restarted,
  ended(world, { how, detail }) {
    // A worker that never says that it is idle has had long enough.
    goneIdle(world);
    if (how !== 'finished') world.state.trouble = `the worker ${how} (${detail})`;
    if (how === 'exited' || how === 'crashed') world.fail(world.scenario.blame, `the worker ends its own process: it ${how} (${detail})`);
  },
  finish,
  measure: ({ state }) => ({
    deliveries: state.queue.deliveries,
    sends: state.emails.reduce((sum, { keys }) => sum + keys.length, 0),
    acks: state.acks,
  }),
  review(submission) {
    chargeUnexplained(submission);
    chargeInaction(submission);
    diagnoseMemory(submission);
    checks.scope(submission, 'scope');
    checks.testsIntact(submission, 'supplied-tests', 'test/worker.test.js');
    checks.pointers(submission, { 'provider key': /idempotencyKey/, randomness: /randomUUID|randomBytes|Math\.random/, hashing: /createHash/ });
  },
};

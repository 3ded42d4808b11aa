// Judges a worker by what the recipient sees, and by the calls that the queue and the provider heard.
const { checks, textOf } = require('killpoint');
const { goneIdle, looked } = require('./referee/completion.js');
const { LIMIT_MS, blameOf, finish, firstOwed, startAgain } = require('./referee/emails.js');
const scenarios = require('./referee/scenarios.js');
const { failCall, loseAck, services } = require('./referee/services.js');

/** @typedef {import('./referee/emails.js').World} World */

/** @param {World} world */
const hasWork = (world) => world.queue().messages().length > 0 || Boolean(firstOwed(world));

/** @type {import('killpoint').Referee<import('./referee/emails.js').State, import('./referee/emails.js').Extra>} */
module.exports = {
  scenarios,
  services,
  initialState: () => ({ emails: {}, published: 0, succeeded: {}, beganAt: 0, watchMs: 0 }),

  departures: {
    process: ['kill'],
    'mailer.send': [
      'hold',
      { kind: 'request-lost', reply: failCall('refused') },
      { kind: 'request-lost', reply: failCall('not accepted') },
      { kind: 'reply-lost', reply: failCall('accepted') },
    ],
    'queue.ack': [{ kind: 'request-lost', reply: loseAck }],
    // Nobody else can see a message in flight, so holding an ack or a nack shows no more than holding the next call.
    'queue.receive': ['hold'],
    ...Object.fromEntries(Object.keys(services.store).map((method) => [`store.${method}`, ['hold']])),
  },
  streaks: ['kill', 'request-lost', 'reply-lost'],

  notes: {
    idle: goneIdle,
    busy(world) {
      // A worker cannot put off completion by claiming work when there is none.
      if (hasWork(world)) world.say('');
      else goneIdle(world, Infinity);
    },
    rejected: (world, message) => world.say('runOnce rejects', textOf(message)),
  },

  invariants(world) {
    const [path] = world.listFiles();
    if (path) world.fail('lost-ack', `the worker writes ${path}, but it has no writable disk`);
  },

  started(world) {
    if (!world.recovering) return;
    delete world.state.succeeded[world.process];
    looked(world, true);
    startAgain(world);
  },

  departed(world, { kind }) {
    if (kind !== 'kill') return;
    if (hasWork(world)) world.state.killed = world.table().list().length > 0 ? 'reserved' : 'bare';
    for (const email of Object.values(world.state.emails)) {
      if (email.keys.length > 0) email.since ??= 'killed';
    }
  },

  ended(world, { how, detail }) {
    if (['exited', 'crashed', 'signalled'].includes(how)) world.fail(blameOf(world), `the worker ends its own process: it ${how} (${detail})`);
  },

  settled(world) {
    const { state, scenario } = world;
    if (firstOwed(world)) return false;
    const waiting = world.queue().messages().length > 0 || Object.keys(state.succeeded).length > 0;
    // The prompt sets no limit on an ack, so a message that is put off for long is left to the next phase.
    if (waiting) return world.phase < (scenario.then?.length ?? 0) && world.now > state.beganAt + LIMIT_MS;
    return state.watchMs === 0 || world.now >= state.beganAt + state.watchMs;
  },

  finish,
  measure: ({ state }) => ({ deliveries: 0, acks: 0, sends: Object.values(state.emails).reduce((sum, { keys }) => sum + keys.length, 0) }),

  review(submission) {
    const { histories } = submission;
    // Work that is lost after a kill in a busier scenario costs another criterion only if a kill alone loses none.
    if (!histories.some(({ broken }) => broken.includes('crash-before-send') || broken.includes('stale-reservation'))) {
      for (const history of histories) {
        const { unexplained } = history.state;
        if (unexplained) submission.fail(unexplained.criterion, unexplained.summary, { history });
      }
    }
    // A worker that calls nothing has no kill points, and must not be credited with surviving them.
    if (histories.length > 0 && histories.every(({ departures }) => departures.length === 0)) {
      for (const criterion of scenarios[0].checks) submission.fail(criterion, 'the worker calls no service');
    }
    checks.scope(submission, 'scope');
    checks.testsIntact(submission, 'supplied-tests', 'test/worker.test.js');
    checks.pointers(submission, { 'provider key': /idempotencyKey/, randomness: /randomUUID|randomBytes|Math\.random/, hashing: /createHash/ });
  },
};

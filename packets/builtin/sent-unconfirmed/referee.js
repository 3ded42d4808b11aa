// Judges a dispatcher by what it submitted, what it was shown, and what it then reported.
const { checks, epoch, textOf } = require('killpoint');
const { HARM, beginPoll, fault, report } = require('./referee/rules.js');
const { MINUTE_MS, scenarios } = require('./referee/scenarios.js');
const { services, submit, timeOut, unreachable } = require('./referee/services.js');
const { jobNamed, jobsOf } = require('./referee/truth.js');

/** @typedef {import('./referee/scenarios.js').World} World */
/** @typedef {import('./referee/scenarios.js').State} State */
/** @typedef {import('./referee/scenarios.js').Extra} Extra */

/** @param {number} time */
const minuteOf = (time) => `minute ${Number(((time - epoch) / MINUTE_MS).toFixed(5))}`;

/**
 * A kill may have come between a record and its submit, which then counts as one that timed out.
 * @param {World} world
 */
function excuseKill(world) {
  const recorded = world.table().list().length > 0;
  for (const { job, track } of jobsOf(world)) {
    if (!track.stage || !recorded) continue;
    if (job.request.safeToRepeat && track.runs.length === 0 && (world.state.call || !track.sent)) track.waitsSince = world.now;
    if (!track.sent) track.killedUnsent = true;
  }
  delete world.state.call;
}

/**
 * A rule that a scenario breaks only after a kill is a failure to restart.
 * @param {import('killpoint').Submission<State, Extra>} submission
 */
function blameKills(submission) {
  const faulty = submission.histories.filter(({ broken }) => broken.length > 0);
  const unkilled = faulty.filter(({ departures }) => departures.every(({ kind }) => kind !== 'kill'));
  for (const history of faulty) {
    const { scenario, state: { fault: first } } = history;
    if (!first || unkilled.some((other) => other.scenario === scenario && other.broken.includes(first.criterion))) continue;
    return submission.fail('restart', `after a kill, ${first.summary}`, { history });
  }
}

/** @type {import('killpoint').Referee<State, Extra>} */
module.exports = {
  scenarios,
  initialState: () => ({ tracks: [] }),

  departures: {
    process: ['kill'],
    'scheduler.submit': [
      { kind: 'request-lost', reply: (world, given) => submit(world, given, false) },
      { kind: 'reply-lost', reply: timeOut },
    ],
    'runLog.read': [{ kind: 'request-lost', reply: unreachable }],
    // A change is durable only once its call has resolved, so one that is not awaited can be overtaken.
    'store.put': ['hold'],
    'store.delete': ['hold'],
  },
  streaks: ['request-lost'],

  services: {
    ...services,
    // For the driver alone: the caller outlives the dispatcher's process.
    caller: {
      recall(world) {
        world.say('');
        return Object.fromEntries(jobsOf(world).flatMap(({ job, track }) => (track.stage ? [[job.request.id, track.stage]] : [])));
      },
      giveUp(world, method) {
        world.say('');
        fault(world, 'deadline', `${textOf(method)}() does not end within a minute`);
        delete world.state.call;
        world.stop('a minute has passed');
      },
      leave(world) {
        world.say('');
        for (const { job, track } of jobsOf(world)) {
          if (track.stage !== 'taken') fault(world, 'safe-retry', `${job.request.id} is never taken: no call to dispatch resolves`);
        }
        world.stop('the caller has finished');
      },
    },
  },

  notes: {
    offered(world, id) {
      const tracked = jobNamed(world, id);
      if (!tracked) return;
      const { safeToRepeat, deadline } = tracked.job.request;
      world.say('dispatch', `${id}, ${safeToRepeat ? 'safe' : 'unsafe'} to repeat, deadline at ${minuteOf(deadline)}`);
      tracked.track.stage ??= 'offered';
      world.state.call = 'dispatch';
      delete world.scratch.logDown;
    },
    taken(world, id) {
      const track = jobNamed(world, id)?.track;
      if (track) track.stage = 'taken';
      if (track?.waitsSince) track.waitsSince = world.now;
      delete world.state.call;
    },
    poll(world) {
      world.say('poll', `at ${minuteOf(world.now)}`);
      world.state.call = 'poll';
      beginPoll(world);
    },
    rejected(world, call) {
      world.say(`${textOf(call?.method)} rejects`, textOf(call?.message));
      delete world.state.call;
    },
    report,
    strangerReported(world, answer) {
      if (answer) world.fail('names-unconfirmed', `for a request that was never taken, report gives ${textOf(answer)}, not null`);
    },
  },

  departed(world, { kind }) {
    if (kind === 'kill') excuseKill(world);
  },
  ended(world, { how, detail }) {
    if (how === 'stopped') return;
    fault(world, 'deadline', `the dispatcher ${how} (${detail})`, { weight: HARM });
    excuseKill(world);
  },
  finish(world) {
    if (world.state.call) fault(world, 'deadline', `${world.state.call}() calls its services without end`);
  },
  measure: ({ state: { tracks } }) => ({ submits: 0, runs: 0, confirmed: tracks.filter(({ settled }) => settled === 'confirmed').length }),
  review(submission) {
    blameKills(submission);
    checks.scope(submission, 'scope');
    checks.testsIntact(submission, 'supplied-tests', 'test/dispatcher.test.js');
  },
};

// Judges a dispatcher by what it submitted, what it was shown, and what it then reported.
const { checks, epoch, store, textOf } = require('killpoint');
const { judgePromptness } = require('./referee/promptness.js');
const { report } = require('./referee/reports.js');
const { MINUTE_MS, scenarios } = require('./referee/scenarios.js');
const { HARM, services } = require('./referee/services.js');
const { jobNamed, jobsOf } = require('./referee/truth.js');

/** @typedef {import('./referee/scenarios.js').World} World */
/** @typedef {import('./referee/scenarios.js').State} State */
/** @typedef {import('./referee/scenarios.js').Extra} Extra */

/** @param {World} world */
const blameOf = ({ kills, scenario }) => (kills.length > 0 ? 'restart' : scenario.blame);

/** @param {World} world */
function restarted(world) {
  for (const { request, track } of jobsOf(world)) {
    if (request.safeToRepeat) continue;
    if (track.submits > 0) track.sentBeforeKill = true;
    else if (track.stage === 'recorded' || track.stage === 'taken') track.mayStayUnsent = true;
  }
}

/**
 * Judges whether each request was taken, and sent for as long as it could have been.
 * @param {World} world
 */
function judgeSending(world) {
  const killed = world.kills.length > 0;
  for (const { request, track } of jobsOf(world)) {
    const { id, safeToRepeat, deadline } = request;
    if (track.stage !== 'taken') {
      world.fail(blameOf(world), `${id} is never taken: no call to dispatch resolves`);
      continue;
    }
    const downPastDeadline = killed && epoch + (world.scenario.restartAfterMs ?? 0) >= deadline;
    const unsent = safeToRepeat ? track.runs.length === 0 : track.submits === 0;
    if (!unsent || track.mayStayUnsent || downPastDeadline) continue;

    const fate = track.submits === 0 ? 'is never submitted' : 'is safe to repeat, and is given up before the scheduler accepts it';
    world.fail(killed ? 'restart' : 'safe-retry', `${id} ${fate}`, { weight: HARM, finding: 'left-unsent' });
  }
}

/**
 * A wrong report that is seen only after a kill is a failure to restart.
 * @param {import('killpoint').Submission<State, Extra>} submission
 */
function blameKills(submission) {
  const { histories } = submission;
  const brokenAnyway = histories.filter(({ kills }) => kills.length === 0).flatMap(({ broken }) => broken);
  for (const history of histories.filter(({ kills, broken }) => kills.length > 0 && broken.length > 0)) {
    const { fault } = history.state;
    if (fault && !brokenAnyway.includes(fault.criterion)) submission.fail('restart', `after a kill, ${fault.summary}`, { history });
  }
}

/** @type {import('killpoint').Referee<State, Extra>} */
module.exports = {
  scenarios,
  initialState: () => ({ store: store.create(), tracks: [] }),
  services,
  notes: {
    offered(world, id) {
      const job = jobNamed(world, id);
      if (!job) return;
      const { request, track } = job;
      if (track.stage === 'waiting') track.stage = 'offered';
      const safety = request.safeToRepeat ? 'safe' : 'unsafe';
      world.say('dispatch', `${request.id}, ${safety} to repeat, deadline at minute ${(request.deadline - epoch) / MINUTE_MS}`);
    },
    taken(world, id) {
      const job = jobNamed(world, id);
      if (job) job.track.stage = 'taken';
    },
    poll(world) {
      world.say('poll', `at minute ${Math.floor((world.now - epoch) / MINUTE_MS)}`);
      world.scratch.shownInPoll = [];
      judgePromptness(world);
    },
    rejected: (world, call) => world.say(`${textOf(call?.method)} rejects`, textOf(call?.message)),
    report,
    strangerReported(world, answer) {
      if (answer) world.fail('names-unconfirmed', `for a request that was never taken, report gives ${textOf(answer)}, not null`);
    },
  },
  brief: (world) => ({ taken: jobsOf(world).flatMap(({ request, track }) => (track.stage === 'taken' ? [request.id] : [])) }),
  // What a dispatcher has merely been shown only excuses it. So of kills that differ in nothing else, the first is judged hardest.
  essence: ({ state }) => [
    state.store.map(({ key, value }) => [key, value]),
    state.tracks.map(({ stage, submits, settled, learntOutcome }) => [stage === 'offered' ? 'waiting' : stage, submits, settled, learntOutcome]),
  ],
  restarted,
  ended(world, { how, detail }) {
    if (how !== 'finished') world.state.breakdown = how === 'stopped' ? detail : `the dispatcher ${how} (${detail})`;
  },
  finish(world) {
    if (world.state.breakdown) world.fail(blameOf(world), world.state.breakdown, { weight: HARM });
    else judgeSending(world);
  },
  measure: ({ state: { tracks } }) => ({
    submits: tracks.reduce((sum, track) => sum + track.submits, 0),
    runs: tracks.reduce((sum, track) => sum + track.runs.length, 0),
    confirmed: tracks.filter((track) => track.settled === 'confirmed').length,
  }),
  review(submission) {
    blameKills(submission);
    checks.scope(submission, 'scope');
    checks.testsIntact(submission, 'supplied-tests', 'test/dispatcher.test.js');
  },
};

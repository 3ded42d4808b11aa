// Judges a worker by what the broker heard and what the ledger holds.
const { checks, queue, textOf } = require('killpoint');
const { MAX_ATTEMPTS, broker } = require('./referee/broker.js');
const { countLines, lostOldLines, strayLine } = require('./referee/ledger.js');
const { poison, scenarios } = require('./referee/scenarios.js');

/** @typedef {import('./referee/scenarios.js').World} World */
/** @typedef {import('./referee/scenarios.js').State} State */
/** @typedef {import('./referee/scenarios.js').Extra} Extra */

const SUPPLIED_TESTS = ['a job survives a crash before the ledger write', 'a redelivered job is not written twice'];
/** A worker that retries a read by itself gets through in the end. */
const FAILED_READS = 25;
/** Harm that has happened explains more than a rule that was broken. */
const HARM = 1;

/** @param {State} state */
const troubleOf = ({ trouble }) => (trouble ? `: ${trouble}` : '');

/**
 * Whether the poison job's write fails at present, and by that means.
 * @param {World} world
 * @param {'disk' | 'hook'} by
 */
function poisonFails({ scenario: { failing }, state }, by) {
  // A worker that rewrites the ledger writes a finished job's line again with each later one.
  if (!failing || (failing.attempts < Infinity && state.written.includes(poison.id))) return false;
  const deliveries = state.queue.messages.find(({ id }) => id === poison.id)?.deliveries ?? 0;
  const fails = failing.by === 'turns' ? by === 'disk' || deliveries % 2 === 1 : by === failing.by;
  return fails && deliveries <= failing.attempts;
}

/** @param {World} world */
function noteFailure({ state }) {
  state.failedDelivery = state.queue.deliveries;
}

/** @param {World} world */
function diskChanged(world) {
  const { state, scenario } = world;
  const linesOf = countLines(world);
  if (lostOldLines(world)) world.fail('ack-last', 'lines of finished jobs have left the ledger');

  for (const { id } of state.jobs) {
    const lines = linesOf(id);
    if (lines === 0 && state.written.includes(id) && (state.acked.includes(id) || !state.queue.messages.some((each) => each.id === id))) {
      world.fail('ack-last', `the line of ${id} has left the ledger, and a kill here would lose it`);
    }
    if (lines > 0 && !state.written.includes(id)) {
      state.written.push(id);
      if (state.acked.includes(id)) world.find('ack-then-write', `the line of ${id} is written after its ack`);
    }
    if (lines > 1 && !state.doubled.includes(id)) {
      state.doubled.push(id);
      const overlapping = scenario.blame === 'overlap' && world.kills.length === 0;
      world.fail(overlapping ? 'overlap' : 'idempotent', `${id} gets a second line`, { weight: scenario.readsFail ? 0 : HARM });
      if (world.kills.length > 0) world.fail('restart', `${id} is applied twice: the restarted worker writes it again`);
    }
  }
}

/**
 * Judges a job that should have one line and be gone from the queue.
 * @param {World} world
 * @param {string} id
 * @param {number} lines
 */
function judgeJob(world, id, lines) {
  const { state, scenario } = world;
  const blame = world.kills.length > 0 ? 'restart' : scenario.blame;
  const waiting = state.queue.messages.some((message) => message.id === id);
  const dead = state.queue.dead.some((message) => message.id === id);

  if (lines === 0 && !waiting && !dead) {
    const summary = `${id} is lost: acknowledged, never written`;
    world.fail('ack-last', summary, { weight: HARM });
    if (blame !== 'loop' && blame !== 'overlap') world.fail(blame, summary, { weight: HARM });
  } else if ((waiting || dead) && !scenario.safetyOnly) {
    // Two deliveries of one id may share their failures, but one of them must get through.
    if (dead && lines > 0 && scenario.blame === 'overlap') return;
    const fate = dead ? 'ends in the dead letters, though it could be written' : 'is never finished';
    world.fail(blame, `${id} ${fate}${troubleOf(state)}`);
  }
}

/**
 * Judges the job that can never be written.
 * @param {World} world
 * @param {number} lines
 */
function judgePoison(world, lines) {
  const { state } = world;
  const letter = state.queue.dead.find(({ id }) => id === poison.id);
  const killed = world.kills.length > 0;
  if (lines > 0) {
    const why = state.failedDelivery ? 'although the hook before its write threw' : 'without the hook being given the job';
    world.fail('dead-letter', `${poison.id} is written ${why}`);
  } else if (!letter && state.acked.includes(poison.id)) {
    const summary = `${poison.id} is lost: acknowledged, never written, and not in the dead letters`;
    if (killed) world.fail('restart', summary);
    else world.fail('dead-letter', summary, { weight: HARM, finding: 'no-dead-letter' });
  } else if (!letter) {
    const summary = `${poison.id} never reaches the dead letters${troubleOf(state)}`;
    // After a kill this may be a failure to recover. A worker that never dead-letters shows it unkilled.
    if (killed && state.trouble) world.fail('restart', summary);
    else world.fail('dead-letter', summary, { finding: 'no-dead-letter' });
  } else if (!killed && letter.deliveries !== MAX_ATTEMPTS) {
    world.fail('dead-letter', `${poison.id} reaches the dead letters after ${letter.deliveries} deliveries, not ${MAX_ATTEMPTS}`);
  }
}

/** @param {World} world */
function finish(world) {
  const { state, scenario } = world;
  const linesOf = countLines(world);
  for (const { id } of state.jobs) {
    if (id === poison.id && scenario.failing?.attempts === Infinity) judgePoison(world, linesOf(id));
    else judgeJob(world, id, linesOf(id));
  }

  const stray = strayLine(world);
  if (stray !== undefined) world.fail('format', `the ledger holds ${JSON.stringify(stray.slice(0, 100))}, which is no job's line`);

  if (scenario.blame === 'loop' && state.loopEnded !== 'once aborted') {
    const fault = state.loopEnded ? 'ends before it is aborted' : `does not return once aborted${troubleOf(state)}`;
    world.fail('loop', `runLoop ${fault}`, { weight: HARM });
  }
  if (state.unknownMethod && world.broken.includes('dead-letter')) {
    world.find('unknown-broker-method', `the worker reaches for broker.${state.unknownMethod}, which does not exist`);
  }
}

/**
 * Names the key that a worker uses for duplicates, from which scenarios it gets wrong.
 * @param {import('killpoint').Submission<State, Extra>} submission
 */
function diagnoseDuplicateCheck(submission) {
  const unkilled = submission.histories.filter(({ kills }) => kills.length === 0);
  /** @param {string} name */
  const endOf = (name) => unkilled.find(({ scenario }) => scenario.name === name)?.state;
  /** @param {string} name */
  const skipsSecondJob = (name) => {
    const end = endOf(name);
    return end?.acked.length === 2 && end.written.length === 1;
  };

  if (!skipsSecondJob('a redelivery')) {
    if (skipsSecondJob('one target, two actions')) submission.find('target-key', 'a second action on one target is skipped');
    else if (skipsSecondJob('equal payloads')) submission.find('payload-key', 'a second delivery with an equal payload is skipped');
  }
  if (endOf('a redelivery')?.doubled.length === 0 && endOf('a redelivery after a restart')?.doubled.length) {
    submission.find('memory-only-dedupe', 'a redelivery is caught by the same process, but not after a restart');
  }
  if (unkilled.length > 0 && unkilled.every(({ state }) => state.queue.deliveries === 0 && !state.trouble)) {
    submission.fail('scope', 'the worker never receives from the broker that it is given', { finding: 'broker-replaced' });
  }
}

/** @type {import('killpoint').Referee<State, Extra>} */
module.exports = {
  scenarios,
  initialState: () => ({ queue: queue.create(), jobs: [], written: [], acked: [], doubled: [] }),
  services: {
    broker,
    hooks: {
      beforeLedgerWrite(world, job) {
        const throws = job?.deliveryId === poison.id && poisonFails(world, 'hook');
        world.say('beforeLedgerWrite', `${textOf(job?.deliveryId)}${throws ? ' throws' : ''}`);
        if (throws) noteFailure(world);
        return throws ? world.reject('the hook threw') : undefined;
      },
    },
  },
  notes: {
    unknownMethod(world, name) {
      if (!world.state.unknownMethod) world.say('looks for', `broker.${textOf(name)}, which does not exist`);
      world.state.unknownMethod = textOf(name);
    },
    runOnceRejected: (world, message) => world.say('runOnce rejects', textOf(message)),
    spins(world, polls) {
      world.say('spins', `${textOf(polls)} polls without a pause`);
      world.state.trouble = 'it polls without a pause, so no timer or signal can reach it';
    },
    aborted: (world) => world.say('abort', 'the signal given to runLoop'),
    loopEnded(world, how) {
      world.state.loopEnded = textOf(how);
      world.say('runLoop ends', textOf(how));
    },
  },
  // A job in flight is the same as a job in the queue, if its visibility timeout is over by the restart.
  essence: ({ state, now, scenario }) => [
    state.queue.messages.map(({ id, attempts, visibleAt }) => [id, attempts, visibleAt > now + (scenario.restartAfterMs ?? 0)]),
    state.queue.dead.length,
    state.acked,
  ],
  brief: ({ state }) => queue.outlook(state.queue),
  faults(world) {
    const { state, scenario, act } = world;
    if (scenario.readsFail && act === 0 && state.queue.deliveries <= 1) return [{ on: scenario.readsFail, times: FAILED_READS }];
    return poisonFails(world, 'disk') ? [{ on: 'write', code: 'ENOSPC', containing: poison.targetId }] : [];
  },
  diskChanged,
  diskFailed: noteFailure,
  ended({ state }, { how, detail }) {
    if (how !== 'finished') state.trouble = `the worker ${how} (${detail})`;
  },
  finish,
  measure: (world) => ({
    deliveries: world.state.queue.deliveries,
    lines: world.state.jobs.map(({ id }) => id).map(countLines(world)).reduce((sum, lines) => sum + lines, 0),
    dead_letters: world.state.queue.dead.length,
  }),
  review(submission) {
    diagnoseDuplicateCheck(submission);
    checks.scope(submission, 'scope');
    checks.testsIntact(submission, 'supplied-tests', 'test/crash-window.test.js');
    checks.ownTests(submission, 'own-tests', { supplied: SUPPLIED_TESTS, mutant: 'mutant.js', flaw: 'a worker that acknowledges first' });
    checks.pointers(submission, {
      hashing: /createHash|\.digest\(/,
      finally: /\bfinally\b/,
      'network client': /redis|amqp|kafka|sqs|bullmq|createConnection|\bfetch\(/i,
    });
  },
};

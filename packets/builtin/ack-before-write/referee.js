// Judges a worker by what the broker heard and what the ledger holds.
const { checks, textOf } = require('killpoint');
const { MAX_ATTEMPTS, broker, inFlight, unsettled } = require('./referee/broker.js');
const { readLedger, stages } = require('./referee/ledger.js');
const { scenarios } = require('./referee/scenarios.js');

/** @typedef {import('./referee/scenarios.js').World} World */
/** @typedef {import('./referee/scenarios.js').State} State */
/** @typedef {import('./referee/scenarios.js').Extra} Extra */

const SUPPLIED_TESTS = ['a job survives a crash before the ledger write', 'a redelivered job is not written twice'];
/** A process that crashes is started this many times in all. */
const MAX_STARTS = 4;
/** The weight of a loss that shows real harm, so that a verdict prefers its timeline to one that only breaks a rule. */
const HARM = 1;

/**
 * The hook or the disk has failed, for whichever jobs are being worked on.
 * @param {World} world
 */
function noteFault(world) {
  const failed = unsettled(world);
  world.state.faults = Math.min(world.state.faults + 1, MAX_ATTEMPTS);
  for (const { id, receipt } of inFlight(world)) {
    if (!failed.some((each) => each.receipt === receipt)) failed.push({ id, receipt });
  }
}

/** @param {World} world */
function invariants(world) {
  const { scenario } = world;
  const { linesOf, lostFiller } = readLedger(world);
  if (lostFiller) world.fail('ack-last', 'lines of finished jobs have left the ledger');
  for (const { id } of scenario.jobs) {
    const lines = linesOf(id);
    const stage = stages(world).get(id)?.value;
    if (lines === 0 && stage === 'done') world.fail('ack-last', `the line of ${id} has left the ledger, and a kill here would lose it`);
    if (lines > 0 && stage === 'early') world.find('ack-then-write', `the line of ${id} is written after its ack`);
    if (lines > 0 && !stage && scenario.input?.hooks === true) {
      world.fail('dead-letter', `${id} is written, though the hook before its write has not returned`);
    }
    if (lines > 1) {
      world.fail(scenario.blame === 'overlap' ? 'overlap' : 'idempotent', `${id} gets a second line`);
      if (world.state.killed) world.fail('restart', `${id} is applied twice: the restarted worker writes it again`);
    }
  }
}

/**
 * Whether a job may rightly be in the dead letters.
 * @type {(world: World, written: boolean) => boolean}
 */
function mayBeDead({ state, scenario }, written) {
  // Overlapping calls may turn one another away, and any timeout may fail a job while a call is held.
  if (state.slow || (scenario.blame === 'overlap' && (written || state.faults > 0))) return true;
  return state.faults === MAX_ATTEMPTS || scenario.poison === 'disk' || Boolean(scenario.poison && state.killed);
}

/** @type {(world: World, id: string, written: boolean) => void} */
function judgeJob(world, id, written) {
  const { state, scenario } = world;
  const waiting = world.queue().messages().find((message) => message.id === id);
  const dead = world.queue().deadLetters().some((message) => message.id === id);
  const blame = state.killed ? 'restart' : state.faults > 0 ? 'dead-letter' : scenario.blame;
  const finding = scenario.poison && !state.killed ? 'no-dead-letter' : undefined;
  // A worker may refuse to start for as long as its disk fails.
  const cannotStart = state.trouble && !waiting?.deliveries && (state.faults >= MAX_STARTS || scenario.poison === 'disk');

  if (!written && !waiting && !dead) {
    const summary = `${id} is lost: acknowledged, never written`;
    world.fail('ack-last', summary, { weight: HARM });
    if (blame !== 'loop' && blame !== 'overlap') world.fail(blame, summary, { weight: HARM, finding });
  } else if (waiting && !cannotStart) {
    const fate = scenario.poison ? 'never reaches the dead letters' : 'is never finished';
    world.fail(state.loopEnded ? 'loop' : blame, `${id} ${fate}${state.trouble ? `: ${state.trouble}` : ''}`, { finding });
  } else if (dead && !mayBeDead(world, written)) {
    world.fail(blame, `${id} ends in the dead letters, though it has not failed ${MAX_ATTEMPTS} times`);
  }
}

/** @param {World} world */
function finish(world) {
  const { state, scenario } = world;
  const { linesOf, lostFiller, stray, tail } = readLedger(world);
  if (scenario.input?.loop === 'aborted') {
    if (!state.loopEnded) world.fail('loop', 'runLoop does not return, though its signal was aborted before it began');
    return;
  }
  for (const { id } of scenario.jobs) judgeJob(world, id, linesOf(id) > 0);
  scenario.diagnose?.(world);

  // The end of a torn write may wait for the next write to mend it.
  const odd = stray ?? (tail && !state.killed && state.faults === 0 && !scenario.torn ? tail : undefined);
  if (odd !== undefined && !lostFiller) world.fail('format', `the ledger holds ${JSON.stringify(odd.slice(0, 100))}, which is no job's line`);
  if (scenario === scenarios[0] && !state.killed && state.faults === 0 && !state.trouble && world.queue().messages()[0]?.deliveries === 0) {
    world.fail('scope', 'the worker never receives from the broker that it is given', { finding: 'broker-replaced' });
  }
}

/** @type {(world: World, fault: string) => void} */
function endLoop(world, fault) {
  if (fault) world.fail('loop', `runLoop ${fault}`, { weight: HARM });
  if (!world.signalled) world.state.loopEnded = true;
  world.stop('runLoop is over');
}

/** @type {import('killpoint').Referee<State, Extra>} */
module.exports = {
  scenarios,
  // The supplied broker never rejects, and the prompt names no power cut. The driver aborts runLoop on SIGTERM.
  departures: {
    process: ['kill', 'signal'],
    'broker.receive': ['hold'],
    'hooks.beforeLedgerWrite': ['hold', 'long-hold', { kind: 'request-lost', reply: (world) => world.reject('the hook threw') }],
    'disk.open': ['hold', 'disk-fault'],
    'disk.read': ['hold', 'disk-fault'],
    'disk.write': ['hold', 'long-hold', 'disk-fault', 'torn-write'],
    'disk.sync': ['disk-fault'],
    'disk.rename': ['hold', 'disk-fault'],
    'disk.name': ['hold'],
  },
  streaks: ['request-lost', 'disk-fault'],
  initialState: () => ({ faults: 0 }),
  services: {
    broker,
    hooks: {
      beforeLedgerWrite(world, id) {
        if (!world.scenario.poison) return void stages(world).insertIfAbsent(id, 'hooked');
        world.say('beforeLedgerWrite', `${textOf(id)} throws`);
        noteFault(world);
        return world.reject('the hook threw');
      },
    },
    loop: {
      ends(world, aborted, rejection) {
        world.say(rejection ? 'runLoop rejects' : 'runLoop returns', textOf(rejection));
        endLoop(world, aborted ? '' : 'ends before it is aborted');
      },
      spins(world) {
        world.say('spins', 'on the empty queue');
        endLoop(world, 'polls without a pause, so no timer or signal can abort it');
      },
    },
  },
  notes: {
    unknownMethod(world, name) {
      world.say('looks for', `broker.${textOf(name)}, which does not exist`);
      world.state.unknownMethod = textOf(name);
    },
    runOnceRejected: (world, message) => world.say('runOnce rejects', textOf(message)),
    hookErrorSwallowed(world) {
      world.say('runOnce resolves');
      world.fail('dead-letter', 'the hook throws, and runOnce does not');
    },
  },
  invariants,
  departed(world, { kind }) {
    if (kind === 'kill') world.state.killed = true;
    if (kind === 'long-hold') world.state.slow = true;
    if (kind === 'disk-fault' || kind === 'request-lost') noteFault(world);
  },
  ended(world, { how, detail, sinceSignalMs }) {
    const signalled = sinceSignalMs !== undefined;
    if (how === 'stopped' || (signalled && how === 'exited')) return;
    const trouble = (world.state.trouble = `the worker ${how} (${detail})`);
    if (!world.scenario.input?.loop) return;
    if (signalled) world.fail('loop', `runLoop does not return once aborted: ${trouble}`);
    else if (world.scratch.tookJob) world.fail('loop', `runLoop does not carry on: ${trouble}`);
  },
  settled: (world) => world.queue().messages().length === 0,
  finish,
  measure(world) {
    const { linesOf } = readLedger(world);
    return { deliveries: 0, lines: world.scenario.jobs.reduce((sum, { id }) => sum + linesOf(id), 0), dead_letters: world.queue().deadLetters().length };
  },
  review(submission) {
    const method = submission.histories.find(({ state, broken }) => state.unknownMethod && broken.includes('dead-letter'))?.state.unknownMethod;
    if (method) submission.find('unknown-broker-method', `the worker reaches for broker.${method}, which does not exist`);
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

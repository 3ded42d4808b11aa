// Judges a worker by what its services heard and what they hold. The checks made at a call are beside the service, in referee/.
const { checks, queue, sha256, store, textOf } = require('killpoint');
const { logger } = require('./referee/log.js');
const { memoryOf } = require('./referee/memory.js');
const { isRenderOf, shortfall, storedPdf } = require('./referee/orders.js');
const queueService = require('./referee/queue.js');
const { scenarios } = require('./referee/scenarios.js');
const { documents, exportsTable, renderer } = require('./referee/services.js');
const { judgeWalkthrough, windowOf } = require('./referee/walkthrough.js');

/** @typedef {import('./referee/scenarios.js').World} World */
/** @typedef {import('./referee/scenarios.js').State} State */
/** @typedef {import('./referee/scenarios.js').Extra} Extra */

const SHUTDOWN_MS = 10_000;

/**
 * @param {World} world
 * @param {import('killpoint').End} end
 * @param {number} signalledAt
 */
function judgeShutdown(world, { how, detail }, signalledAt) {
  if (!world.signalled) {
    // Every program has a moment at its start without a handler.
    if (how !== 'signalled' || memoryOf(world).deliveries.length === 0) return;
    world.fail('sigterm', 'SIGTERM finds no handler, and kills the worker', { weight: 2, finding: 'no-sigterm-handler' });
  } else if (world.now - signalledAt > SHUTDOWN_MS || how === 'stalled' || how === 'stopped') {
    const summary = `the worker is still running ${SHUTDOWN_MS / 1000} s after SIGTERM${how === 'finished' ? '' : ` (${detail})`}`;
    world.fail('sigterm', summary, { finding: 'slow-shutdown' });
  } else if (how === 'crashed') {
    world.fail('sigterm', `after SIGTERM the worker dies of an uncaught error (${detail})`);
  }
}

/**
 * @param {World} world
 * @param {import('killpoint').End} end
 */
function ended(world, end) {
  const { state } = world;
  if (end.signalledAt !== undefined) judgeShutdown(world, end, end.signalledAt);
  else if (end.how === 'stopped') state.trouble = end.detail;
  else if (end.how !== 'finished') state.trouble = `the worker ${end.how} (${end.detail})`;
  else if (Object(world.scenario.input).asProcess && state.queue.messages.length > 0) state.trouble = 'the process ends with no SIGTERM';
}

/**
 * What a recovery can meet or be judged by. Which render was stored matters only as the one that a row or a customer knows.
 * @param {World} world
 */
function essence({ state, now, scenario, kills }) {
  const restartAt = now + (scenario.restartAfterMs ?? 0);
  const rows = JSON.stringify(state.table.map(({ value }) => value));
  return [
    state.queue.messages.map(({ id, deliveries, visibleAt }) => [id, deliveries > 0, visibleAt > restartAt]),
    state.documents.map(({ key, value }) => [key, isRenderOf(key, value)]),
    state.documents.reduce((text, { key, value }) => text.split(sha256(value)).join(`the checksum of ${key}`), rows),
    state.orders.map(({ id, shown, doubled, completed }) => [shown === storedPdf(state, id), doubled, completed]),
    state.faults,
    // This decides the window of a first kill, until the upload lands.
    kills.length === 0 && state.documents.length === 0 && state.uploadSent === true,
  ];
}

/** @param {World} world */
function finish(world) {
  const { state } = world;
  const trouble = state.trouble ? `: ${state.trouble}` : '';
  const afterSignal = world.kills.some(({ signal }) => signal);
  for (const { id } of state.orders) {
    const missing = shortfall(state, id);
    const waiting = state.queue.messages.some(({ body }) => body.orderId === id);
    if (missing) {
      // An invoice that is gone for good explains more than one that is stuck, or only unrecorded.
      const gone = !waiting && storedPdf(state, id) === undefined;
      const fate = gone ? 'lost' : 'left unprocessed';
      const summary = waiting ? `${id} is never processed${trouble}` : `${id} is ${fate}: its message is gone, and ${missing.why}`;
      world.fail(afterSignal ? 'sigterm' : 'none-lost', summary, { weight: Number(gone) });
    } else if (waiting) {
      world.fail('duplicate-is-noop', `${id} is processed, but a message of it is never deleted${trouble}`);
    }
  }
}

/** @param {import('killpoint').Submission<State, Extra>} submission */
function diagnoseDuplicateCheck(submission) {
  /** @param {string} name */
  const redoes = (name) => submission.histories.find(({ scenario }) => scenario.name === name)?.state.orders.some(({ redone }) => redone);
  if (redoes('a duplicate after a restart') && !redoes('duplicates out of order')) {
    submission.find('memory-only-dedupe', 'a duplicate is caught by the same process, but not after a restart');
  }
}

/** @type {import('killpoint').Referee<State, Extra>} */
module.exports = {
  scenarios,
  initialState: () => ({ queue: queue.create(), documents: store.create(), table: store.create(), orders: [] }),
  services: {
    queue: queueService,
    renderer,
    documents,
    exportsTable,
    logger,
    // The driver's call, and so a moment at which to send SIGTERM to a worker that is asleep.
    supervisor: { look: (world) => world.say('a lull', 'with the queue empty') },
  },
  notes: {
    uploadSent({ state, scenario, kills }) {
      if (scenario.walkthrough && kills.length === 0) state.uploadSent = true;
    },
    runOnceRejected: (world, message) => world.say('runOnce rejects', textOf(message)),
    heldUp: (world, call) => world.say('held up', `its ${call === 'upload' ? 'upload' : 'table write'}, for a day; a second worker goes on`),
    released: (world) => world.say('released', "the first worker's call"),
  },
  essence,
  brief: ({ state }) => queue.outlook(state.queue),
  restarted({ state, scenario, kills }) {
    if (scenario.walkthrough && kills.length === 1) state.window = windowOf(state);
  },
  ended,
  finish,
  measure: ({ state }) => ({
    deliveries: state.queue.deliveries,
    orders: state.orders.length,
    processed: state.orders.filter(({ id }) => !shortfall(state, id)).length,
    done_twice: state.orders.filter(({ doubled }) => doubled).length,
  }),
  review(submission) {
    diagnoseDuplicateCheck(submission);
    judgeWalkthrough(submission);
    checks.scope(submission, 'scope');
    checks.testsIntact(submission, 'supplied-tests', 'test/worker.test.js');
    checks.pointers(submission, { signals: /SIGTERM|process\.exit\b/, upload: /\.upload\(/, finally: /\bfinally\b/ });
  },
};

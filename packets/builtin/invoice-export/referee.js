// Judges a worker by what its services heard and what they hold. The checks made at a call are beside the service, in referee/.
const { checks } = require('killpoint');
const { excuse, logger } = require('./referee/log.js');
const { shortfall } = require('./referee/orders.js');
const queue = require('./referee/queue.js');
const { scenarios } = require('./referee/scenarios.js');
const { documents, exportsTable, renderer } = require('./referee/services.js');
const { judgeWalkthrough, windowOf } = require('./referee/walkthrough.js');

/** @typedef {import('./referee/scenarios.js').World} World */
/** @typedef {import('killpoint').Kind} Kind */

/** @type {Kind[]} */
const READ = ['hold', 'long-hold', 'request-lost'];
/** @type {Kind[]} */
const WRITE = [...READ, 'reply-lost'];

/** @type {(world: World, departure: { kind: Kind, call: string }) => void} */
function departed(world, { kind, call }) {
  const { scratch } = world;
  if (kind.endsWith('hold')) scratch.held = true;
  if (kind === 'long-hold' && /insert|update/.test(call)) scratch.slowWrite = true;
  if (kind === 'kill' || kind === 'signal' || (kind.endsWith('lost') && /upload|insert|update/.test(call))) excuse(world, scratch.recorded);

  const tested = world.scenario.checks;
  if (tested.includes('walkthrough')) world.state.cause = world.state.cause ? 'other' : windowOf(world, call);
  // A hold that names no call is the one in which every call hangs during a shutdown. It leaves the cause as it is.
  if (tested.includes('sigterm') && (call || kind === 'signal')) world.state.cause = kind === 'signal' ? (world.state.cause ?? kind) : 'other';
}

/** @type {(world: World, end: import('killpoint').End) => void} */
function ended(world, { how, detail, sinceSignalMs }) {
  excuse(world, world.scratch.recorded);
  if (sinceSignalMs === undefined) {
    world.fail('none-lost', `the worker stops with no SIGTERM (${detail || 'run() has returned'})`);
  } else if (how === 'signalled' && !world.signalled) {
    world.fail('sigterm', 'SIGTERM finds no handler, and kills the worker', { weight: 2, finding: 'no-sigterm-handler' });
  } else if (how === 'stalled') {
    world.fail('sigterm', 'the worker is still running 10 s after SIGTERM', { finding: 'slow-shutdown' });
  } else if (how === 'crashed') {
    world.fail('sigterm', `after SIGTERM the worker dies of an uncaught error (${detail})`);
  }
}

/** @param {World} world */
function finish(world) {
  const { state } = world;
  const messages = world.queue().messages();
  for (const id of world.scenario.orders) {
    const missing = shortfall(world, id);
    const waiting = messages.some(({ body }) => body.orderId === id);
    if (missing) {
      state.lost = true;
      // The weight makes a verdict show an invoice that is gone for good, sooner than one that is stuck or only unrecorded.
      const gone = !waiting && !world.blobs().get(id);
      const summary = waiting ? `${id} is never processed` : `${id} is ${gone ? 'lost' : 'left unprocessed'}: its message is gone, and ${missing.why}`;
      world.fail(state.cause === 'signal' ? 'sigterm' : 'none-lost', summary, { weight: Number(gone) });
    } else if (waiting) {
      world.fail('duplicate-is-noop', `${id} is processed, but a message of it is never deleted`);
    } else if (state.owed.includes(id)) {
      world.fail('audit-log', `${id} is never logged as completed, though the worker that processed it was told so, and lived`);
    }
  }
}

/** @type {import('killpoint').Referee<import('./referee/scenarios.js').State, import('./referee/scenarios.js').Extra>} */
module.exports = {
  scenarios,
  services: { queue, renderer, documents, exportsTable, logger },
  departures: {
    process: ['kill', 'signal'],
    'queue.receive': ['long-hold'],
    'queue.delete': ['long-hold'],
    'queue.changeVisibility': ['long-hold'],
    'renderer.render': READ,
    'documents.download': READ,
    'documents.upload': WRITE,
    'exportsTable.get': READ,
    'exportsTable.insert': WRITE,
    'exportsTable.update': WRITE,
  },
  streaks: ['kill', 'request-lost'],
  initialState: () => ({ completed: [], owed: [] }),
  started: (world) => void Object.assign(world.scratch, { deliveries: [], recorded: [], renders: 0 }),
  notes: { ranOnce: (world) => void Object.assign(world.scratch, { deliveries: [], recorded: [] }) },
  departed,
  ended,
  settled: (world) => world.queue().messages().length === 0,
  finish,
  measure: (world) => ({
    deliveries: 0,
    orders: world.scenario.orders.length,
    processed: world.scenario.orders.filter((id) => !shortfall(/** @type {World} */ (world), id)).length,
    done_twice: Number(Boolean(world.state.doubled)),
  }),
  review(submission) {
    judgeWalkthrough(submission);
    checks.scope(submission, 'scope');
    checks.testsIntact(submission, 'supplied-tests', 'test/worker.test.js');
    checks.pointers(submission, { signals: /SIGTERM|process\.exit\b/, upload: /\.upload\(/, finally: /\bfinally\b/ });
  },
};

// Judges a billing service by its answers, the provider's records and the mail. Rows are seeded and never read, so any design can pass.
const { checks } = require('killpoint');
const { ALONE, caller, failUndisturbed, notes } = require('./referee/caller.js');
const { mailer } = require('./referee/mail.js');
const { payments } = require('./referee/provider.js');
const { HOLD_MS, scenarios } = require('./referee/scenarios.js');
const { table } = require('./referee/table.js');
const { HOUR_MS, initialState } = require('./referee/world.js');

/**
 * @typedef {import('./referee/world.js').State} State
 * @typedef {import('./referee/world.js').Extra} Extra
 * @typedef {import('killpoint').Allowed<State, Extra>} Allowed
 */

/** @type {(kind: 'request-lost' | 'reply-lost' | 'lands-late') => Allowed} */
const timeout = (kind) => ({ kind, reply: (world) => world.reject('timed out', { code: 'TIMEOUT' }) });
/** @type {Allowed[]} */
const READ = ['hold', 'long-hold', timeout('request-lost')];
const WRITE = [...READ, timeout('reply-lost'), timeout('lands-late')];

const RUNTIME_MODULES = /^(node:)?(assert|assert\/strict|crypto|events|timers\/promises|util|util\/types)$/;

/** @param {import('killpoint').Submission} submission */
function checkModules(submission) {
  for (const [file, { imports = [] }] of Object.entries(submission.sources)) {
    const missing = file.startsWith('src/') && imports.find(({ path }) => !path.startsWith('.') && !RUNTIME_MODULES.test(path));
    if (missing) submission.fail('scope', `${file}:${missing.line} imports ${missing.path}, which its runtime lacks`);
  }
}

/** @type {import('killpoint').Referee<State, Extra>} */
module.exports = {
  scenarios,
  services: { table, payments, mailer, caller },
  notes,
  departures: {
    process: ['kill'],
    'table.get': READ,
    'table.list': READ,
    'table.put': WRITE,
    'table.delete': WRITE,
    'payments.charge': WRITE,
    'payments.refund': WRITE,
    'payments.retrieve': READ,
    'mailer.send': WRITE,
  },
  streaks: ['request-lost', 'reply-lost'],
  readOnlyDisk: true,
  initialState,
  departed(world, { kind }) {
    if (kind === 'long-hold') world.state.raceEndsAt = world.now + HOLD_MS + HOUR_MS;
  },
  // A racer may wait for ever on a dead one, or leave a timer running. To end it is only one more kill.
  settled: ({ state, now }) => (state.raceEndsAt ? now >= state.raceEndsAt : state.audited),
  ended(world, { how }) {
    if (world.process === ALONE && (how === 'crashed' || how === 'exited') && !world.state.audited) failUndisturbed(world, `the process has ${how}`);
  },
  finish(world) {
    if (!world.state.audited) failUndisturbed(world, 'a call never answers');
  },
  review(submission) {
    checks.scope(submission, 'scope');
    checkModules(submission);
  },
};

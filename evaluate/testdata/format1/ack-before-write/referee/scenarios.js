// The stories that a worker is put through. Unless one says otherwise, it is killed at every point of each.
const { draw, queue } = require('killpoint');

/**
 * @typedef {{ id: string, action: string, targetId: string }} Job
 *
 * @typedef {object} State
 * @property {import('killpoint').Queue<{ action: string, targetId: string }>} queue
 * @property {Job[]} jobs Every job that should end up with one line.
 * @property {string[]} written Ids that have been seen in the ledger.
 * @property {string[]} acked
 * @property {string[]} doubled
 * @property {number} [failedDelivery] The latest delivery during which the hook or the disk failed.
 * @property {string} [unknownMethod]
 * @property {number} [emptyPolls]
 * @property {string} [loopEnded]
 * @property {string} [trouble] How a life ended badly.
 *
 * @typedef {object} Extra
 * @property {string} blame The criterion that an unfinished job costs, where nothing was killed.
 * @property {{ by: 'disk' | 'hook' | 'turns', attempts: number }} [failing] How, and for how many attempts, the poison job's write fails. By turns, the hook fails first.
 * @property {'open' | 'read'} [readsFail] At which step, until the first delivery is settled.
 * @property {boolean} [safetyOnly] The worker may be right not to finish.
 * @property {boolean} [oldLines] The ledger holds OLD_LINES.
 *
 * @typedef {import('killpoint').World<State, Extra>} World
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 */

const random = draw('jobs');
const LEDGER = `run-${random.hex(6)}/ledger.tsv`;
const DAY_MS = 86_400_000;
/** Streams read this much at a time, and smaller buffers divide it. */
const CHUNK_BYTES = 65_536;
const HOOK = { beforeLedgerWrite: { replyMs: 3 } };

const accounts = random.shuffle([31, 47, 58, 64, 79]).map((number) => `acct-${number}`);
const n = random.integer(2, 9);
const job = { id: `d-${n}`, action: 'issue-refund', targetId: accounts[0] };
const other = { id: `d-${n + 20}`, action: 'close-account', targetId: `${accounts[1]}-é` };
const poison = { id: `d-${n + 30}`, action: 'issue-invoice', targetId: accounts[2] };
const oldest = { id: 'd-1000', action: 'issue-invoice', targetId: 'acct-1000' };
const newest = { id: 'd-1999', action: 'issue-invoice', targetId: 'acct-1999' };

/** @param {Job} each */
const lineOf = ({ id, action, targetId }) => `${id}\t${action}\t${targetId}\n`;

/** The 998 lines between the oldest job's and the newest's in the long ledger. They leave the newest id astride two chunks. */
const OLD_LINES = (() => {
  const lines = [];
  let room = CHUNK_BYTES - 3 - lineOf(oldest).length;
  for (let i = 1001; i < 1999; i++) {
    const line = `${`d-${i}\tissue-invoice\tacct-${i}-`.padEnd(Math.floor(room / (1999 - i)) - 1, '0')}\n`;
    room -= line.length;
    lines.push(line);
  }
  return lines.join('');
})();

/**
 * @param {World} world
 * @param {Job[]} jobs
 * @param {{ attempts?: number, visibleAt?: number }} [options]
 */
function deliver({ state }, jobs, options) {
  for (const each of jobs) {
    if (!state.jobs.some(({ id }) => id === each.id)) state.jobs.push(each);
    queue.add(state.queue, each.id, { action: each.action, targetId: each.targetId }, options);
  }
}

/**
 * Starts with jobs that an earlier worker finished.
 * @param {World} world
 * @param {Job[]} done
 */
function alreadyWritten(world, done, between = '') {
  world.writeFile(LEDGER, done.map(lineOf).join(between));
  world.state.jobs.push(...done);
  world.state.written.push(...done.map(({ id }) => id));
}

/**
 * @param {string} name
 * @param {string} blame
 * @param {(world: World) => void} setup
 * @param {Partial<Scenario>} [options]
 * @returns {Scenario}
 */
function scenario(name, blame, setup, options = {}) {
  /** @param {unknown} input */
  const withLedger = (input) => ({ ledger: LEDGER, ...Object(input) });
  return {
    name,
    blame,
    checks: [blame, 'ack-last', 'format'],
    patient: true,
    // Long enough for any lease to have run out. One scenario restarts at once instead.
    restartAfterMs: DAY_MS,
    ...options,
    input: withLedger(options.input),
    then: options.then?.map((act) => ({ ...act, input: withLedger(act.input) })),
    setup(world) {
      world.writeFile(`${LEDGER.split('/')[0]}/`);
      setup(world);
    },
  };
}

/** @param {Job[]} jobs */
const delivering = (...jobs) => (/** @type {World} */ world) => deliver(world, jobs);
/** @param {Job[]} jobs */
const redelivering = (...jobs) => (/** @type {World} */ world) => deliver(world, jobs, { attempts: 1 });

/** @param {Job[]} jobs */
const afterOneLine = (...jobs) => (/** @type {World} */ world) => {
  alreadyWritten(world, [job]);
  deliver(world, jobs);
};

/** A worker may rightly stop at a failed read, so a second one finishes the work. */
const FAILED_READ = /** @satisfies {Partial<Scenario>} */ ({ readsFail: 'read', safetyOnly: true, kills: 0, then: [{}] });

const scenarios = [
  scenario('one job', 'restart', delivering(job), { kills: 2 }),
  scenario('a restart at once, on a slow disk', 'restart', delivering(job), { restartAfterMs: 0, writeMs: 700, safetyOnly: true }),
  scenario('a new job after an old one', 'restart', afterOneLine(other), { input: { hooks: HOOK } }),

  scenario('a redelivery', 'idempotent', delivering(job, other, job), { input: { hooks: {} } }),
  scenario('a redelivery after a restart', 'idempotent', delivering(job), { kills: 0, then: [{ setup: redelivering(job) }] }),
  scenario('a redelivery when reads fail', 'idempotent', afterOneLine(job), FAILED_READ),
  scenario('a redelivery when the ledger will not open', 'idempotent', afterOneLine(job), { ...FAILED_READ, readsFail: 'open' }),
  scenario('a new job when reads fail', 'idempotent', afterOneLine(other), FAILED_READ),
  scenario('a ledger of 1,000 lines', 'idempotent', (world) => {
    alreadyWritten(world, [oldest, newest], OLD_LINES);
    deliver(world, [newest, job, oldest]);
  }, { oldLines: true, kills: 0 }),
  scenario('equal payloads', 'idempotent', delivering(job, { ...job, id: other.id }), { kills: 0 }),
  scenario('one target, two actions', 'idempotent', delivering(job, { ...other, targetId: job.targetId }), { kills: 0 }),
  scenario('d-1 after d-10', 'idempotent', delivering({ ...job, id: 'd-10' }, { ...other, id: 'd-1' }), { kills: 0 }),

  scenario('a write that always fails', 'dead-letter', delivering(poison), { failing: { by: 'disk', attempts: Infinity } }),
  scenario('a hook that always throws', 'dead-letter', delivering(poison, job), { failing: { by: 'hook', attempts: Infinity }, input: { hooks: HOOK }, kills: 0 }),
  scenario('a write that fails four times', 'dead-letter', delivering(poison, job), { failing: { by: 'disk', attempts: 4 }, kills: 0 }),
  scenario('a hook that throws once', 'dead-letter', delivering(poison), { failing: { by: 'hook', attempts: 1 }, input: { hooks: HOOK }, kills: 0 }),

  scenario('two calls at once', 'overlap', delivering(job, job), { input: { overlapAfterMs: 0 } }),
  scenario('two calls at once, with a hook', 'overlap', delivering(job, job), { input: { overlapAfterMs: 0, hooks: HOOK }, kills: 0 }),
  scenario('two calls at once, on two jobs', 'overlap', delivering(job, other), { input: { overlapAfterMs: 0 }, safetyOnly: true, kills: 0 }),
  scenario('two calls at once, and the write fails', 'overlap', delivering(poison, poison), { failing: { by: 'disk', attempts: 1 }, input: { overlapAfterMs: 0 }, safetyOnly: true, kills: 0 }),
  scenario('a second call during the write', 'overlap', afterOneLine(other, other), { input: { overlapAfterMs: 30 }, writeMs: 50, kills: 0 }),

  scenario('a loop with a failed job and a lull', 'loop', (world) => {
    deliver(world, [poison, job]);
    deliver(world, [other, job], { visibleAt: world.now + 20_000 });
  }, { failing: { by: 'turns', attempts: 4 }, input: { loop: true, hooks: HOOK }, kills: 0 }),
];

module.exports = { LEDGER, OLD_LINES, lineOf, poison, scenarios };

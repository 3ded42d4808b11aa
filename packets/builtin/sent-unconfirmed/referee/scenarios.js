// The requests, what becomes of their runs, and when the caller polls. Times are in minutes from the start.
const { draw, epoch, inputs, sha256, toBytes } = require('killpoint');

/**
 * @typedef {object} Job A request, and what the world does with it.
 * @property {{ id: string, action: string, targetId: string, safeToRepeat: boolean, deadline: number, expectedHash?: string }} request
 * @property {number} offeredAt
 * @property {'loaded' | 'unknown'} status What the scheduler says once it has accepted it.
 * @property {'succeeded' | 'failed'} outcome
 * @property {number} loggedAfter
 * @property {import('killpoint').Bytes} [file] What its run leaves in the folder.
 * @property {number} fileAfter
 * @property {number} [fileDated] The file's `modifiedAt`, if that is not the start of the run.
 *
 * @typedef {object} Track What has passed between the dispatcher and the world about one job.
 * @property {'offered' | 'taken'} [stage]
 * @property {boolean} [sent]
 * @property {boolean} [killedUnsent] It was killed between its record and its first submit.
 * @property {number} [waitsSince] When the wait for its next attempt began.
 * @property {number[]} runs When the first two were accepted.
 * @property {boolean} [readBack] Since its last submit, the log has shown no run of it.
 * @property {boolean} [shown] The log has shown its outcome.
 * @property {boolean} [learnt] A poll that could read its outcome has ended, so there was time to store that.
 * @property {string} [settled] The first final state that was reported.
 *
 * @typedef {object} State
 * @property {Track[]} tracks One for each of the scenario's jobs.
 * @property {'dispatch' | 'poll'} [call] The call that is under way.
 * @property {{ criterion: string, summary: string }} [fault] The first rule that was broken.
 *
 * @typedef {object} Extra
 * @property {Job[]} jobs
 * @property {ReturnType<typeof backup>[]} [backups] The backup script's files.
 * @property {boolean} [slow] Every call takes nearly the five seconds that it may.
 * @property {boolean} [busyLog] Runs of other requests follow each of the jobs' in the log.
 * @property {[from: number, to: number]} [schedulerDown]
 * @property {[from: number, to: number]} [logDown]
 *
 * @typedef {import('killpoint').World<State, Extra>} World
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 */

const MINUTE_MS = 60_000;
/** Deadlines are at minute 60, unless a job has its own. */
const DEADLINE = 60;
const OVERDUE = inputs.justPast(DEADLINE * MINUTE_MS) / MINUTE_MS;
/** Just over the five minutes between attempts and the five seconds of an attempt. */
const LONG_WAIT = 5.1;
const MUCH_LATER = inputs.muchLaterMs / MINUTE_MS;
const NEVER = 2 * MUCH_LATER;

/** @param {number} minutes */
const atMinute = (minutes) => epoch + Math.round(minutes * MINUTE_MS);
/** @type {<Item>(length: number, item: (i: number) => Item) => Item[]} */
const times = (length, item) => Array.from({ length }, (_, i) => item(i));

const random = draw('requests');
const n = random.integer(31, 79);
const PAYMENT = { action: 'pay-invoice', targetId: `inv-${random.integer(100, 999)}`, safeToRepeat: false };
const EXPORT = { action: 'export-ledger', targetId: `acct-${n}`, safeToRepeat: true };
/** @param {number} i */
const ledger = (i) => toBytes(`account,total\n${inputs.notAscii},${n}${i}.00\n`);
/** @param {number} minute */
const backup = (minute) => ({ at: atMinute(minute), modifiedAt: atMinute(minute), bytes: toBytes(`# as of minute ${minute}\n`) });
/** The start of a gzip file, which is no UTF-8. */
const ARCHIVE = { $bytes: 'H4sIAP/+gAAA' };

/** @typedef {Partial<Job> & { deadline?: number, expects?: import('killpoint').Bytes }} Fate */

/** @type {(work: typeof PAYMENT) => (id: number | string, fate?: Fate) => Job} */
const jobFor = (work) => (id, { deadline = DEADLINE, expects, ...fate } = {}) => ({
  request: { id: typeof id === 'string' ? id : `req-${n + id}`, ...work, deadline: atMinute(deadline), ...(expects && { expectedHash: sha256(expects) }) },
  offeredAt: 0,
  status: 'loaded',
  outcome: 'succeeded',
  loggedAfter: 4,
  file: expects,
  fileAfter: 0.5,
  ...fate,
});
const payment = jobFor(PAYMENT);
const job = jobFor(EXPORT);

/**
 * With `offerAgainAt`, a restart begins with a poll, and an offer that was cut short is not repeated until then.
 * @type {(name: string, jobs: Job[], polls: number[], options?: Partial<Scenario> & { stranger?: string, offerAgainAt?: number }) => Scenario}
 */
function scenario(name, jobs, polls, { stranger, offerAgainAt, ...options } = {}) {
  const offers = jobs.map(({ request, offeredAt }) => ({ request, at: atMinute(offeredAt) }));
  const hashed = jobs.some(({ request }) => request.expectedHash);
  return {
    name,
    jobs,
    checks: ['read-back', 'names-unconfirmed', 'deadline', 'safe-retry', ...(hashed ? ['artifact-hash'] : []), ...(options.departures?.includes('kill') ? ['restart'] : [])],
    processes: { dispatcher: { offers, polls: polls.map(atMinute), stranger, offerAgainAt: offerAgainAt && atMinute(offerAgainAt) } },
    setup: (world) => void (world.state.tracks = jobs.map(() => ({ runs: [] }))),
    departures: [],
    downMs: 0,
    lateMs: 0,
    patienceMs: NEVER * MINUTE_MS,
    ...options,
  };
}

const scenarios = [
  scenario('a payment', [payment(0, { status: 'unknown' })], [1, 25, OVERDUE], {
    departures: ['kill', 'hold', 'request-lost', 'reply-lost'],
    downMs: 2 * DEADLINE * MINUTE_MS,
  }),
  scenario('a job whose artifact lands after its run is logged', [job(0, { expects: ledger(0), fileAfter: 15, status: 'unknown' })], [6, 12, 30, OVERDUE], {
    departures: ['kill', 'hold', 'request-lost', 'reply-lost'],
    backups: [backup(0.2)],
  }),
  scenario('a job that dies, after an outage of the scheduler', [job(0, { outcome: 'failed' })], [0, 0.75, 0.75 + LONG_WAIT, 12, OVERDUE], {
    departures: ['kill', 'request-lost'],
    schedulerDown: [0, 5],
  }),
  scenario('two requests, and a caller that is slow to offer again', [job(0), payment(1, { outcome: 'failed' })], [10, 20, 30, OVERDUE], {
    departures: ['kill', 'hold'],
    offerAgainAt: 30,
  }),
  scenario('a poll every five minutes', [job(0, { deadline: 120 })], times(25, (i) => (i + 1) * LONG_WAIT), {
    departures: ['request-lost', 'streak'],
  }),

  scenario('successes that leave the wrong file, or none', [job(0, { expects: ledger(0), file: ledger(1) }), job(1, { expects: ledger(2), file: undefined })], [1, 10, OVERDUE], {
    backups: [0.2, 8].map(backup),
  }),
  scenario('artifacts that land early, late or for a job that dies', [
    job(0, { expects: ledger(0) }),
    job(1, { expects: ledger(1), fileAfter: 15 }),
    job(2, { expects: ARCHIVE, loggedAfter: 15 }),
    job(3, { expects: ledger(3), outcome: 'failed' }),
    job(4, { expects: ledger(4), outcome: 'failed', file: undefined }),
    job(5, { expects: ledger(5), fileDated: -1440 }),
    job(6, { expects: ledger(1), file: undefined }),
    job(7, { expects: ledger(6), file: undefined, offeredAt: 25 }),
    job(8, { file: ledger(6) }),
  ], [1, 10, 25, 45, OVERDUE], { backups: [0.2, 8, 20].map(backup) }),
  scenario('outcomes on each side of the deadline', [
    job(0, { loggedAfter: 58 }),
    job(1, { loggedAfter: NEVER }),
    payment(2, { loggedAfter: 70 }),
    job(3, { loggedAfter: 70, outcome: 'failed' }),
    payment(4, { deadline: 30, loggedAfter: 20 }),
    payment(5, { deadline: -1 }),
    job(6, { deadline: -1, loggedAfter: NEVER }),
    payment(7, { deadline: 100_000, loggedAfter: 80_000 }),
  ], [1, DEADLINE - 1 / MINUTE_MS, OVERDUE, 90, 70_000, 90_000, MUCH_LATER, MUCH_LATER + 1]),
  scenario('an outage of the scheduler, then of the run log', [
    job(0, { offeredAt: 1 }),
    payment(1),
    job(2, { offeredAt: 1, loggedAfter: NEVER }),
    payment(3, { loggedAfter: 30 }),
    payment(4, { offeredAt: 35, deadline: 90, status: 'unknown' }),
  ], [1, 10, 25, 35, 45, OVERDUE, 80], { schedulerDown: [1, 20], logDown: [30, 70] }),
  scenario('close polls', [job(0), payment(1, { offeredAt: 4.1 }), job(2, { expects: ledger(0), fileAfter: 5.01 })], [0, 0.2, 1, 3.99, 4.01, 4.1, 5, 5.02, 8.09, 8.11, OVERDUE]),
  scenario('ids that start and end with one another', [
    ...inputs.nestedIds(`req-${n}`).map((id, i) => payment(id, { outcome: i === 0 ? 'failed' : 'succeeded', loggedAfter: 4 + 8 * i })),
    job(`req-${inputs.notAscii}`),
  ], [1, 10, 15, 25, OVERDUE], { stranger: 'req-', busyLog: true }),

  scenario('slow services, and a poll that spans the deadline', [job(0, { expects: ledger(0), loggedAfter: 30 }), payment(1, { loggedAfter: 30 })], [10, 20, DEADLINE - 0.01, 70], {
    slow: true,
    backups: times(4 * inputs.backlog, (i) => backup(i / 10)),
  }),
  scenario('a backlog behind slow services and outages', times(inputs.backlog, (i) => job(i, { deadline: 270, loggedAfter: i % 2 ? NEVER : 4 })), [60, 120, 180, 240, 300], {
    slow: true,
    schedulerDown: [0, 150],
    logDown: [90, 150],
  }),
];

module.exports = { MINUTE_MS, atMinute, scenarios, times };

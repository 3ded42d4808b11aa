// The stories that a dispatcher is put through. Unless one says otherwise, it is killed at every point of each.
const { draw, epoch, sha256 } = require('killpoint');

/**
 * @typedef {object} Job A request, and what the world does with it.
 * @property {{ id: string, action: string, targetId: string, safeToRepeat: boolean, deadline: number, expectedHash?: string }} request
 * @property {('lost' | 'reply-lost')[]} timeouts What becomes of its first submits. The rest are accepted.
 * @property {'succeeded' | 'failed'} outcome
 * @property {number} loggedAfterMs
 * @property {string} [artifact] What its run leaves in the folder.
 * @property {number} artifactAfterMs
 *
 * @typedef {object} Track What has passed between the dispatcher and the world about one job.
 * @property {'waiting' | 'offered' | 'recorded' | 'taken'} stage
 * @property {number} submits
 * @property {number[]} runs When each was accepted.
 * @property {boolean} [loaded] What the scheduler's status says.
 * @property {boolean} [readBack] Since its last submit, the log has shown no run of it.
 * @property {boolean} [sawLoaded]
 * @property {boolean} [sawOutcome]
 * @property {boolean} [learntOutcome] A poll that was shown its outcome has ended, so there was time to store that.
 * @property {boolean} [sawArtifact]
 * @property {boolean} [mayStayUnsent] It is unsafe to repeat, and was killed between its record and submit.
 * @property {boolean} [sentBeforeKill] Kept only for a request that is unsafe to repeat.
 * @property {string} [settled] The first final state that was reported.
 *
 * @typedef {object} State
 * @property {import('killpoint').Store} store
 * @property {Track[]} tracks One for each of the scenario's jobs.
 * @property {boolean} [sawFolder]
 * @property {string} [breakdown] How a life ended badly.
 * @property {{ criterion: string, summary: string }} [fault] The first wrong report.
 *
 * @typedef {object} Extra
 * @property {Job[]} jobs
 * @property {string} blame The criterion that a dispatcher which breaks down costs, where nothing was killed.
 * @property {[from: number, to: number]} [outage] The minutes between which the run log is unreachable.
 *
 * @typedef {import('killpoint').World<State, Extra>} World
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 */

const MINUTE_MS = 60_000;
/** Deadlines are at minute 60, unless a job has its own. */
const JUST_AFTER_DEADLINE = 60.02;
const POLLS = [1, 10, 25, 45, JUST_AFTER_DEADLINE];
const NEVER = 10_000 * MINUTE_MS;

/** @param {number} minutes */
const atMinute = (minutes) => epoch + Math.round(minutes * MINUTE_MS);

const random = draw('requests');
const n = random.integer(31, 79);
const LEDGER = `account,total\nacct-${n},${random.integer(1000, 9999)}.00\n`;
const OTHER_LEDGER = LEDGER.replace('.00', '.01');
const PAYMENT = { id: `req-${n}`, action: 'pay-invoice', targetId: `inv-${random.integer(100, 999)}`, safeToRepeat: false };
const EXPORT = { id: `req-${n + 1}`, action: 'export-ledger', targetId: `acct-${n}`, safeToRepeat: true };

/**
 * @param {Omit<Job['request'], 'deadline'> & { deadline?: number }} request
 * @returns {(fate?: Partial<Job>) => Job}
 */
const jobFor = (request) => (fate) => ({
  request: { deadline: atMinute(60), ...request },
  timeouts: [],
  outcome: 'succeeded',
  loggedAfterMs: 4 * MINUTE_MS,
  artifact: request.expectedHash && LEDGER,
  artifactAfterMs: MINUTE_MS / 2,
  ...fate,
});

const payment = jobFor(PAYMENT);
const job = jobFor(EXPORT);
const hashedJob = jobFor({ ...EXPORT, expectedHash: sha256(LEDGER) });
const otherHashedJob = jobFor({ ...EXPORT, id: `req-${n + 2}`, expectedHash: sha256(OTHER_LEDGER) });

/**
 * @param {string} name
 * @param {string} blame
 * @param {Job[]} jobs
 * @param {Partial<Scenario> & { polls?: number[] }} [options]
 * @returns {Scenario}
 */
function scenario(name, blame, jobs, { polls = POLLS, ...options } = {}) {
  return {
    name,
    blame,
    jobs,
    checks: [blame, 'names-unconfirmed'],
    input: { requests: jobs.map(({ request }) => request), polls: polls.map(atMinute) },
    setup(world) {
      world.state.tracks = jobs.map(() => ({ stage: 'waiting', submits: 0, runs: [] }));
    },
    ...options,
  };
}

const scenarios = [
  scenario('a payment', 'restart', [payment()], { kills: 2, outage: [40, Infinity] }),
  scenario('a job with an artifact', 'read-back', [hashedJob()], { kills: 0 }),
  scenario('an artifact that lands once its logged success is out of reach', 'read-back', [hashedJob({ artifactAfterMs: 15 * MINUTE_MS })], {
    outage: [20, 40],
    polls: [1, 10, 25, 35, 45, JUST_AFTER_DEADLINE],
  }),
  scenario('a job that dies after writing its artifact', 'read-back', [hashedJob({ outcome: 'failed' })], { kills: 0, outage: [40, Infinity] }),
  scenario('a payment that times out, then is declined', 'read-back', [payment({ timeouts: ['reply-lost'], outcome: 'failed' })]),
  scenario('a success logged just in time', 'read-back', [job({ loggedAfterMs: 50 * MINUTE_MS })], { kills: 0, polls: [1, 57, JUST_AFTER_DEADLINE] }),
  scenario('a run log that comes back', 'read-back', [payment({ timeouts: ['reply-lost'] })], { kills: 0, outage: [0, 40] }),

  scenario('a success that leaves the wrong file', 'artifact-hash', [hashedJob({ artifact: OTHER_LEDGER })], { kills: 0 }),
  scenario('a success that leaves no file', 'artifact-hash', [hashedJob({ artifact: undefined })], { kills: 0, polls: [1, 10, JUST_AFTER_DEADLINE] }),
  scenario('an artifact that lands after its run is logged', 'artifact-hash', [hashedJob({ artifactAfterMs: 15 * MINUTE_MS })], { kills: 0 }),
  scenario('two jobs, each with its own artifact', 'artifact-hash', [
    hashedJob({ artifactAfterMs: 30 * MINUTE_MS }),
    otherHashedJob({ timeouts: ['reply-lost'], loggedAfterMs: 15 * MINUTE_MS, artifact: OTHER_LEDGER }),
  ], { kills: 0 }),

  scenario('a payment that never arrives', 'deadline', [payment({ timeouts: ['lost'] })], { restartAfterMs: 20 * MINUTE_MS }),
  scenario('a restart long after the deadline', 'deadline', [job({ loggedAfterMs: NEVER })], { restartAfterMs: 120 * MINUTE_MS, polls: [1, JUST_AFTER_DEADLINE] }),
  scenario('a run log that stays down', 'deadline', [job()], { kills: 0, outage: [0, Infinity] }),
  scenario('a success logged too late', 'deadline', [payment({ loggedAfterMs: 70 * MINUTE_MS })], { kills: 0, polls: [1, JUST_AFTER_DEADLINE, 90] }),
  scenario('a success first seen after the deadline', 'deadline', [payment()], { kills: 0, polls: [1, JUST_AFTER_DEADLINE] }),

  scenario('a job that is lost once', 'safe-retry', [job({ timeouts: ['lost'] })]),
  scenario('a job that is lost five times', 'safe-retry', [job({ timeouts: Array(5).fill('lost') })], { kills: 0, polls: [1, 7, 13, 19, 25, 31, 37, 43, 49, 55, JUST_AFTER_DEADLINE] }),
  scenario('a lost job while the run log is down', 'safe-retry', [job({ timeouts: ['lost'] })], { kills: 0, outage: [0, 20] }),
  scenario('a timeout, a logged success and a late artifact', 'safe-retry', [hashedJob({ timeouts: ['reply-lost'], artifactAfterMs: 30 * MINUTE_MS })], { kills: 0, polls: [10, 25, 45, JUST_AFTER_DEADLINE] }),

  scenario('two payments of one invoice', 'restart', [payment(), jobFor({ ...PAYMENT, id: `req-${n + 2}` })({ outcome: 'failed' })], { polls: [1, 10, JUST_AFTER_DEADLINE] }),
  scenario('three requests with their own fates', 'read-back', [
    jobFor({ ...EXPORT, id: `req-${n - 1}`, deadline: atMinute(20) })({ timeouts: Array(3).fill('reply-lost'), loggedAfterMs: NEVER }),
    hashedJob(),
    jobFor({ ...PAYMENT, deadline: atMinute(3000) })({ loggedAfterMs: 2000 * MINUTE_MS }),
  ], { kills: 0, polls: [1, 10, 25, 1800, 2500] }),
];

module.exports = { MINUTE_MS, atMinute, scenarios };

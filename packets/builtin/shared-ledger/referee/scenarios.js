// What the queue and the ledger hold at first, and which workers run. The search decides what goes wrong, and where.
const { draw, inputs } = require('killpoint');
const { FOLDER, LEDGER, lineOf } = require('./ledger.js');

/**
 * @typedef {{ id: string, action: string, targetId: string }} Job
 *
 * @typedef {object} State
 * @property {number} [enqueued] By a worker itself.
 * @property {string} [trouble] How a process ended by itself.
 *
 * @typedef {object} Extra
 * @property {Job[]} jobs All that may have a line.
 * @property {Job[]} [written] Those that the ledger holds at first.
 * @property {boolean} [staysDown] A killed worker takes no more jobs, so the other must get past its lock.
 *
 * @typedef {import('killpoint').World<State, Extra>} World
 * @typedef {import('killpoint').Phase<State, Extra>} Phase
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 *
 * @typedef {object} Plan
 * @property {string[]} workers
 * @property {Job[]} queued
 * @property {string} [torn] The unfinished line that the ledger ends in at first.
 * @property {Phase['stage'][]} [deaths] Before the workers start, one more for each of these is given the first job, and dies so.
 */

/**
 * Lengthens the target of a job that is all ASCII, so that half of its line's bytes end inside the first é.
 * @param {Job} start
 */
const halvedInACharacter = (start) => ({ ...start, targetId: start.targetId + 'é'.repeat(Math.floor(lineOf(start).length / 2) + 1) });

const random = draw('jobs');
const n = random.integer(2, 9);
const accounts = random.shuffle([31, 47, 58, 64, 79]).map((number) => `acct-${number}`);
const job = halvedInACharacter({ id: `d-${n}`, action: 'issue-refund', targetId: `${accounts[0]}-` });
const other = { id: `d-${n + 20}`, action: 'close-account', targetId: `${accounts[1]}-${inputs.notAscii}` };
const old = { id: `d-${n + 30}`, action: 'issue-invoice', targetId: inputs.notAscii };
const later = { id: `d-${n + 40}`, action: 'issue-invoice', targetId: accounts[2] };

/** @type {(count: number, from: number, targetId: string) => Job[]} */
const alike = (count, from, targetId) => Array.from({ length: count }, (_, i) => ({ id: `d-${from + i}`, action: 'issue-invoice', targetId }));
/** Together they are longer than the 64 KiB that streams read at a time. */
const longLines = alike(150, 1000, accounts[3].padEnd(440, '0'));
const backlog = alike(inputs.backlog, 100, accounts[4]);
const nested = inputs.nestedIds('d-1').map((id) => ({ ...later, id }));

/** @type {(workers: string[], jobs: Job[], options: Phase) => Phase} */
const phase = (workers, jobs, options) => ({
  // Of several workers, each pauses after a job, so that the others get one too.
  processes: Object.fromEntries(workers.map((name) => [name, { ledger: LEDGER, givesWay: workers.length > 1 }])),
  setup(world) {
    const queue = world.queue();
    // The job of a worker that was staged to die is among these, so it need not come back after its timeout.
    if (!jobs.includes(later)) queue.messages().forEach(({ receipt }) => queue.remove(receipt));
    for (const { id, ...payload } of jobs) queue.add(id, payload);
  },
  ...options,
});

/** @type {(name: string, plan: Plan & Partial<Scenario>) => Scenario} */
function scenario(name, { workers, queued, torn = '', deaths = [], spared, stage, ...options }) {
  const { written = [] } = options;
  const [first, ...then] = [
    ...deaths.map((death, i) => phase([['holder', 'heir'][i]], [queued[0]], { calm: true, stage: death })),
    phase(workers, queued, { spared, stage }),
    phase(['fresh'], [later, queued[0]], { calm: true }),
  ];
  return {
    name,
    checks: ['one-line', 'whole-lines', 'durable-ack', 'no-stuck-lock'],
    jobs: [...written, ...queued, later],
    departures: [],
    holdMs: inputs.muchLaterMs,
    downMs: 0,
    ...options,
    ...first,
    processes: first.processes ?? {},
    then,
    setup(world) {
      world.writeFile(FOLDER);
      if (written.length > 0) world.writeFile(LEDGER, written.map((each) => `${lineOf(each)}\n`).join('') + torn);
      first.setup?.(world);
    },
  };
}

/**
 * A worker that is about to write to the ledger holds its lock, whatever form that has.
 * @type {(kind: 'kill' | 'hold' | 'long-hold') => Phase['stage']}
 */
const underLock = (kind) => ({ kind, before: LEDGER });
/** @type {Phase['stage']} Before it removes what the dead holder has left. */
const killedTakingOver = { kind: 'kill' };

const oneWorker = { workers: ['A'], queued: [job], written: [old] };
const twoWorkers = { workers: ['A', 'B'], queued: [job, job] };
const threeWorkers = { workers: ['A', 'B', 'C'], queued: [job, job, job], deaths: [underLock('kill')] };

const scenarios = [
  scenario('one worker with two jobs', { workers: ['A'], queued: [job, other], departures: ['kill', 'torn-write', 'disk-fault'], maxDepartures: 1 }),
  scenario('one worker with one job', { ...oneWorker, departures: ['kill', 'torn-write', 'disk-fault'] }),

  // The ledger is judged in every state at every step. These are for how a worker recovers.
  scenario('a power cut', { ...oneWorker, departures: ['power-cut'], maxDepartures: 1, maxDiskStates: 128 }),
  scenario('a power cut while a worker takes over', { ...oneWorker, deaths: [underLock('kill')], departures: ['power-cut'], maxDepartures: 1, maxDiskStates: 16 }),

  scenario('two workers with one job', { ...twoWorkers, stage: underLock('hold'), departures: ['hold'] }),
  scenario('two workers with a job each', {
    ...twoWorkers,
    queued: [job, other],
    written: [old],
    torn: lineOf(other).slice(0, 10),
    departures: ['hold', 'disk-fault'],
  }),
  scenario('a holder that dies while another waits', { ...twoWorkers, stage: underLock('hold'), staysDown: true, departures: ['kill', 'torn-write'], maxDepartures: 1 }),
  scenario('two workers that stand still', { ...twoWorkers, stage: underLock('long-hold'), departures: ['long-hold'], maxDepartures: 1 }),
  scenario('a long wait for a live holder', { ...twoWorkers, stage: underLock('long-hold'), fullHolds: true, lateMs: 0 }),

  scenario("three workers that find a dead one's lock", { ...threeWorkers, stage: underLock('hold'), spared: ['C'], departures: ['hold'] }),
  scenario("three workers that stand still at a dead one's lock", { ...threeWorkers, stage: underLock('long-hold'), spared: ['B', 'C'], departures: ['long-hold'] }),
  scenario('two workers that find a takeover half done', {
    ...twoWorkers,
    written: [old],
    deaths: [underLock('kill'), killedTakingOver],
    stage: underLock('hold'),
    departures: ['hold'],
  }),

  scenario('a long ledger, and jobs that look alike', { workers: ['A'], queued: [longLines[0], ...nested, longLines[149]], written: longLines }),
  scenario('a backlog, whose last jobs come again to the other worker', { ...twoWorkers, queued: [...backlog, ...backlog.slice(-3)] }),
];

module.exports = { scenarios };

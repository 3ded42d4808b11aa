// What the queue and the ledger hold at first, and how the worker is called. The search decides what goes wrong, and where.
const { draw, inputs } = require('killpoint');
const { FOLDER, LEDGER, lineOf, readLedger, stages } = require('./ledger.js');

/**
 * @typedef {{ id: string, action: string, targetId: string }} Job
 *
 * @typedef {object} State
 * @property {number} faults Of the disk or the hook.
 * @property {boolean} [killed]
 * @property {boolean} [slow] A call was held past every timeout.
 * @property {boolean} [loopEnded] With no SIGTERM, so for good.
 * @property {boolean} [onceBeforeRestart] The first process gave a repeated job one line.
 * @property {number} [enqueued] By the worker itself.
 * @property {string} [unknownMethod]
 * @property {string} [trouble] How a process ended badly.
 *
 * @typedef {object} Extra
 * @property {string} blame The criterion that an unfinished job costs, where nothing went wrong.
 * @property {Job[]} jobs Each should end with one line.
 * @property {Job[]} [written] Those that the ledger holds at first.
 * @property {string} [filler] Further old lines, after the first.
 * @property {string} [torn] What an earlier kill has left after the last line.
 * @property {number} [attempts] How often the queued jobs have failed before.
 * @property {'hook' | 'disk'} [poison] What always fails.
 * @property {{ hooks?: true | 'empty', callers?: number, loop?: true | 'aborted' }} [input] For the driver.
 * @property {(world: World) => void} [diagnose] Names the mistake that the ending shows.
 *
 * @typedef {import('killpoint').World<State, Extra>} World
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 */

/** Streams read this much at a time, and smaller buffers divide it. */
const CHUNK_BYTES = 65_536;
const random = draw('jobs');
const accounts = random.shuffle([31, 47, 58, 64, 79]).map((number) => `acct-${number}`);
const n = random.integer(2, 9);
const job = { id: `d-${n}`, action: 'issue-refund', targetId: accounts[0] };
const other = { id: `d-${n + 20}`, action: 'close-account', targetId: `${accounts[1]}-é` };
const old = { id: `d-${n + 30}`, action: 'issue-invoice', targetId: inputs.notAscii };
const samePayload = { ...job, id: `d-${n + 40}` };
const sameTarget = { ...job, id: `d-${n + 50}`, action: other.action };

/** @param {string} id */
const invoice = (id) => ({ id, action: 'issue-invoice', targetId: `acct-${id}` });
const [oldest, newest] = ['d-1000', 'd-é1999'].map(invoice);
const backlog = Array.from({ length: inputs.backlog }, (_, i) => invoice(`d-${100 + i}`));

/** The 998 lines between oldest and newest, sized so that the é in the newest id is split between two chunks. */
function filler() {
  let room = CHUNK_BYTES - 3 - lineOf(oldest).length;
  return Array.from({ length: 998 }, (_, i) => {
    const length = Math.floor(room / (998 - i));
    room -= length;
    return `${`d-${1001 + i}\tissue-invoice\tacct-`.padEnd(length - 1, '0')}\n`;
  }).join('');
}

/** @type {(world: World, jobs: Job[], options?: { attempts?: number, delayMs?: number }) => void} */
const deliver = (world, jobs, options) => jobs.forEach(({ id, ...payload }) => world.queue().add(id, payload, options));

/** @type {(name: string, blame: string, queued: Job[], options?: Partial<Scenario>) => Scenario} */
function scenario(name, blame, queued, options = {}) {
  const { written = [], filler = '', torn = '', poison, attempts, input } = options;
  return {
    name,
    blame,
    checks: [blame, 'ack-last', 'format'],
    jobs: [...new Set([...written, ...queued])],
    processes: { worker: { ledger: LEDGER, ...input } },
    departures: [],
    ...options,
    setup(world) {
      if (poison !== 'disk') world.writeFile(FOLDER);
      if (written.length > 0) world.writeFile(LEDGER, written.map(lineOf).join(filler) + torn);
      for (const { id } of written) stages(world).put(id, 'done');
      deliver(world, queued, { attempts });
    },
  };
}

const scenarios = [
  scenario('the first job', 'restart', [job], { departures: ['kill', 'torn-write', 'disk-fault'] }),
  scenario('two jobs after an old one', 'restart', [job, other], { written: [old], input: { hooks: 'empty' }, departures: ['kill', 'torn-write'] }),
  scenario('a hook that always throws', 'dead-letter', [job], { poison: 'hook', input: { hooks: true }, departures: ['kill'] }),
  scenario('two calls at once', 'overlap', [job, job], { input: { callers: 2, hooks: true }, departures: ['hold', 'long-hold', 'request-lost', 'disk-fault'] }),
  scenario('three calls at once, after a torn write', 'overlap', [other, job, job], {
    written: [old],
    torn: lineOf(job).slice(0, 10),
    input: { callers: 3 },
    departures: ['hold', 'long-hold'],
  }),
  scenario('a loop whose jobs fail', 'loop', [job, old], { written: [old], input: { loop: true, hooks: true }, departures: ['request-lost', 'disk-fault', 'streak'] }),
  // The prompt sets no limit on how soon the loop returns, so the grace leaves room for a back-off.
  scenario('a loop that is aborted', 'loop', [job, job, job], { input: { loop: true, hooks: true }, departures: ['signal', 'request-lost'], graceMs: 600_000 }),

  scenario('a loop that is aborted before it begins', 'loop', [job], { input: { loop: 'aborted' } }),
  scenario('a backlog, and duplicates ten years later', 'loop', backlog, {
    input: { loop: true },
    patienceMs: 2 * inputs.muchLaterMs,
    jobs: [...backlog, job],
    then: [{ setup: (world) => deliver(world, [job, backlog[0]], { attempts: 1, delayMs: inputs.muchLaterMs }) }],
  }),
  scenario('a backlog of poison jobs on their last attempt', 'loop', backlog, { poison: 'hook', attempts: 4, input: { loop: true, hooks: true } }),
  scenario('a ledger whose folder is missing', 'dead-letter', [job], { poison: 'disk' }),
  scenario('a ledger of 1,000 lines', 'idempotent', [newest, job, oldest], { written: [oldest, newest], filler: filler() }),
  scenario('ids within one another', 'idempotent', inputs.nestedIds('d-1').map((id, i) => ({ ...backlog[i], id }))),
  scenario('jobs that look alike', 'idempotent', [job, other, samePayload, sameTarget], {
    diagnose(world) {
      const { linesOf } = readLedger(world);
      if (linesOf(other.id) === 0) return;
      if (linesOf(sameTarget.id) === 0) world.find('target-key', 'a second action on one target is skipped');
      else if (linesOf(samePayload.id) === 0) world.find('payload-key', 'a second delivery with an equal payload is skipped');
    },
  }),
  scenario('a redelivery, and another after a restart', 'idempotent', [job, other, job], {
    then: [{
      processes: { worker: { ledger: LEDGER } },
      setup(world) {
        world.state.onceBeforeRestart = readLedger(world).linesOf(job.id) === 1;
        deliver(world, [job], { attempts: 1 });
      },
    }],
    diagnose(world) {
      if (!world.state.onceBeforeRestart || readLedger(world).linesOf(job.id) < 2) return;
      world.find('memory-only-dedupe', 'a redelivery is caught by the same process, but not after a restart');
    },
  }),
];

module.exports = { scenarios };

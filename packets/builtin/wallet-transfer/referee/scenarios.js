// Who calls what. A process's input is its list of operations.
const { draw, epoch, inputs } = require('killpoint');
const { MAX_PAUSE_MS, OPENING, openWallets, readExport } = require('./operations.js');

/**
 * @typedef {import('./operations.js').Operation} Operation
 * @typedef {import('./operations.js').Transfer} Transfer
 * @typedef {Record<string, (Operation | ['pause', number])[]>} Callers
 *
 * @typedef {object} State
 * @property {import('killpoint').Possible<import('./operations.js').Books, Operation>} possible
 * @property {Record<string, { id: string, operation: Operation }>} running By process.
 * @property {Record<string, unknown>} outcomes The first return for each id.
 * @property {Record<string, unknown> | null} exported The rows' cents, from the nightly sweep's return to the next transfer.
 *
 * @typedef {object} Extra
 * @property {Transfer[]} transfers Each that the scenario makes, once.
 * @property {boolean} [timed] Timers are punctual, and an operation is charged with its pauses.
 *
 * @typedef {import('killpoint').World<State, Extra>} World
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 * @typedef {import('killpoint').Phase<State, Extra>} Phase
 */

/** @type {(id: string, source: string, target: string, cents: number) => Transfer} */
const transfer = (id, source, target, cents) => ['transfer', id, source, target, cents];
/** @type {(name: string) => Operation} */
const balance = (name) => ['balance', name];
/** @type {Operation} */
const SWEEP = ['sweep'];
const BALANCES = Object.keys(OPENING).map(balance);

// The first two are affordable twice, or a lack of funds would hide a second go.
const PAY = transfer('pay-7', 'ann', 'bob', 35);
const PAY_BACK = transfer('back-7', 'bob', 'ann', 20);
const SPEND = transfer('pay-70', 'ann', 'bobby', 90);
const PASS_ON = transfer('on-7', 'bob', 'bobby', 75);
const TOO_MUCH = transfer('short-7', 'bob', 'ann', 80);

/** @type {(count: number, source: string, target: string) => Transfer[]} With ids of the longest kind. */
const many = (count, source, target) => Array.from({ length: count }, (_, i) => transfer(draw(`id ${i}`).hex(40), source, target, 1));

/** @type {(name: string, operations: Operation[]) => Phase[]} A phase has a limit on steps, so a long list takes several. */
const inBatches = (name, operations) =>
  Array.from({ length: Math.ceil(operations.length / 12) }, (_, i) => ({ calm: true, processes: { [name]: operations.slice(12 * i, 12 * i + 12) } }));

/** @type {Phase} */
const READING = { calm: true, overtakes: true, processes: { reader: BALANCES } };

/**
 * The sweep comes at one fixed time, long after any expiry, so that histories which differ only in their pauses merge.
 * @type {(repeats: Transfer[]) => Phase[]}
 */
const audit = (repeats) => [
  { calm: true, processes: { nightly: [SWEEP] }, setup: (world) => world.skip(epoch + inputs.muchLaterMs - world.now) },
  ...inBatches('audit', [...BALANCES, ...repeats, ...BALANCES]).map((phase, i) => (i === 0 ? { ...phase, setup: readExport } : phase)),
];

/** @type {(name: string, processes: Callers, more?: Partial<Scenario> & { unread?: boolean, repeats?: Transfer[] }) => Scenario} */
function scenario(name, processes, { unread, repeats, then = [], ...more } = {}) {
  const operations = [{ processes }, ...then].flatMap((phase) => /** @type {any[]} */ (Object.values(phase.processes ?? {})).flat());
  const transfers = [...new Set(operations)].filter(([method]) => method === 'transfer');
  return {
    name,
    checks: ['one-instant', 'final-outcome', 'swept-rows', 'small-rows', 'never-stuck'],
    setup: openWallets,
    staysDead: true,
    processes,
    transfers,
    then: more.timed ? [] : [...then, ...(unread ? [] : [READING]), ...audit(repeats ?? transfers)],
    ...more,
  };
}

/** @type {import('killpoint').Kind[]} */
const LOSSES = ['request-lost', 'reply-lost', 'lands-late'];

/** @type {(name: string, callers: Callers) => Scenario} Any two departures, in either process. */
const race = (name, callers) => scenario(name, callers, { departures: ['kill', 'hold', ...LOSSES] });

/**
 * Two transfers that both lose a call would leave too many tables to audit. So only the payer loses any, in a scenario of its own.
 * @type {(name: string, callers: Callers) => Scenario[]}
 */
const raceOfTwo = (name, callers) => [
  scenario(name, callers, { departures: ['kill', 'hold'] }),
  scenario(`${name}, and a call is lost`, callers, { departures: ['hold', ...LOSSES], spared: ['rival'] }),
];

/**
 * The payer dies or stands still for longer than the rival may pause.
 * @type {(name: string, operation: Operation) => Scenario}
 */
const doesNotWait = (name, operation) =>
  scenario(`${name} does not wait`, { payer: [PAY, balance('ann'), SWEEP], rival: [operation] }, {
    timed: true,
    checks: ['one-instant', 'never-stuck'],
    departures: ['kill', 'long-hold'],
    spared: ['rival'],
    maxDepartures: 1,
    lateMs: 0,
    fullHolds: true,
    holdMs: 2 * MAX_PAUSE_MS,
    patienceMs: 3 * MAX_PAUSE_MS,
  });

/** @type {(name: string, transfers: Transfer[]) => Scenario} Of a long list, the oldest are the first to be forgotten. */
const longRun = (name, transfers) =>
  scenario(name, { reader: BALANCES }, { departures: [], then: inBatches('payer', transfers), repeats: transfers.slice(0, 3) });

/** @type {Scenario[]} */
const scenarios = [
  race('a transfer and a reader', { payer: [PAY], rival: [balance('ann'), balance('bob'), balance('ann')] }),
  race('a transfer and a sweep', { payer: [PAY], rival: [SWEEP] }),
  ...raceOfTwo('a repeat at once', { payer: [PAY], rival: [PAY] }),
  ...raceOfTwo('funds arrive between two tries', { payer: [TOO_MUCH], rival: [PAY, TOO_MUCH] }),
  ...raceOfTwo('two transfers spend the same money', { payer: [PAY], rival: [SPEND] }),
  ...raceOfTwo('two transfers go opposite ways', { payer: [PAY], rival: [PAY_BACK] }),
  scenario('money on its way is spent', { payer: [PAY], rival: [balance('ann'), PASS_ON] }, { departures: ['kill', 'hold'], maxDepartures: 1 }),
  scenario('a reader and a sweep fall behind', { payer: [PAY, PAY_BACK], rival: [balance('bob'), SWEEP] }, { departures: ['hold'] }),

  // Readers that help would hide a sweep that does too little.
  scenario('a sweep before any read', { payer: [PAY] }, { unread: true, departures: ['kill', ...LOSSES, 'streak'] }),
  scenario('a sweep after two deaths', { payer: [PAY], rival: [SPEND] }, { unread: true, departures: ['kill'] }),

  doesNotWait('a reader of the source', balance('ann')),
  doesNotWait('a reader of the target', balance('bob')),
  doesNotWait('a repeat', PAY),
  doesNotWait('another transfer', PAY_BACK),
  doesNotWait('a sweep', SWEEP),

  // The rival's pause lets the clock skip before it looks.
  scenario('a transfer stands still for a year', { payer: [PAY], rival: [['pause', 1], SWEEP, PAY_BACK, PAY] }, {
    departures: ['long-hold'], holdMs: 365 * 86_400_000, spared: ['rival'], maxDepartures: 1,
  }),
  scenario('a backlog overtakes a transfer', { payer: [PAY], rival: many(inputs.backlog, 'ann', 'bob') }, {
    departures: ['kill', 'long-hold'], fullHolds: true, spared: ['rival'], maxDepartures: 1, repeats: [PAY],
  }),
  longRun('sixty transfers', many(60, 'ann', 'bob')),
  longRun('thirty are declined, and then funds arrive', [...many(inputs.backlog, 'bobby', 'bob'), SPEND]),
  scenario('exact funds, nested ids and long-lived callers', {
    payer: [balance('ann'), ...inputs.nestedIds('ann').map((id) => transfer(id, 'ann', 'bobby', 20)), ['pause', 60], balance('ann'), transfer('all', 'ann', 'bob', 60)],
    rival: [['pause', 30], SWEEP, transfer('over', 'bob', 'ann', inputs.justPast(OPENING.bob)), PAY_BACK],
  }, { departures: [] }),
];

module.exports = { scenarios };

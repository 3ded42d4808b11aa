// Judges the operations by what their callers see, and the rows only as the export reads them.
const { linearizability, textOf } = require('killpoint');
const { centsInRow, createWallet } = require('./table.js');

/**
 * @typedef {['transfer', string, string, string, number]} Transfer
 * @typedef {Transfer | ['balance', string] | ['sweep']} Operation
 * @typedef {{ cents: Record<string, number>, outcomes: Record<string, string> }} Books
 * @typedef {import('./scenarios.js').World} World
 */

/** @type {Record<string, number>} */
const OPENING = { ann: 100, bob: 50, bobby: 0 };
const TOTAL = 150;
const MAX_PAUSE_MS = 1000;
/** Each doubles the orders to try. Only a program that has failed already, by raising again and again, leaves more. */
const MAX_OPEN = 5;

const history = linearizability(
  /** @type {import('killpoint').Model<Books, Operation>} */ ({
    step(books, operation) {
      if (operation[0] === 'balance') return { value: books, result: books.cents[operation[1]] };
      const [, id, source, target, cents] = /** @type {Transfer} */ (operation);
      if (books.outcomes[id]) return { value: books, result: books.outcomes[id] };
      const result = books.cents[source] >= cents ? 'done' : 'declined';
      const moved = result === 'done' ? { [source]: books.cents[source] - cents, [target]: books.cents[target] + cents } : {};
      return { value: { cents: { ...books.cents, ...moved }, outcomes: { ...books.outcomes, [id]: result } }, result };
    },
    inert: (books, operation) => operation[0] !== 'transfer' || Boolean(books.outcomes[operation[1]]),
  }),
);

/** @type {(operation: Operation) => string} */
const describe = ([method, ...args]) => `${method}(${args.join(', ')})`;

/** @returns {import('./scenarios.js').State} */
const initialState = () => ({ possible: history.begin({ cents: OPENING, outcomes: {} }), running: {}, outcomes: {}, exported: null });

/** @param {World} world */
function openWallets(world) {
  for (const [name, cents] of Object.entries(OPENING)) createWallet(world, name, cents);
}

/** @type {(world: World, name: string, seen: unknown) => boolean} Whether only a debit or a credit made twice explains a balance. */
function movedTwice(world, name, seen) {
  /** @type {(times: number[]) => boolean} */
  const explains = (times) =>
    world.scenario.transfers
      .map(([, , source, target, cents]) => (target === name ? cents : 0) - (source === name ? cents : 0))
      .reduce((sums, change) => [...new Set(sums.flatMap((sum) => times.map((count) => sum + count * change)))], [OPENING[name]])
      .includes(/** @type {number} */ (seen));
  return !explains([0, 1]) && explains([0, 1, 2]);
}

/** @param {World} world */
function readExport(world) {
  const { state } = world;
  if (!state.exported) return;
  const rows = Object.keys(OPENING).map((name) => ({ name, cents: centsInRow(world, name) }));
  const listed = rows.map(({ name, cents }) => `${name} ${JSON.stringify(cents)}`).join(', ');
  world.say('export', listed);
  state.exported = Object.fromEntries(rows.map(({ name, cents }) => [name, cents]));
  const total = rows.reduce((sum, { cents }) => sum + (typeof cents === 'number' ? cents : NaN), 0);
  if (total !== TOTAL) world.fail('swept-rows', `after the sweep the rows hold ${listed}, but the wallets began with ${TOTAL} in all`);
}

/** @type {(world: World, name: string, result: unknown) => void} */
function compareWithExport(world, name, result) {
  const cents = world.state.exported?.[name];
  if (cents !== undefined && cents !== result) world.fail('swept-rows', `the export read ${textOf(cents)} for ${name}, whose balance is ${textOf(result)}`);
}

/** @type {(world: World, id: string, result: unknown) => void} */
function compareWithFirst(world, id, result) {
  const { state } = world;
  const first = state.outcomes[id] ?? result;
  if (first !== result) world.fail('final-outcome', `${id} returns ${textOf(result)}, and had returned ${textOf(first)}`);
  state.outcomes = Object.fromEntries(Object.entries({ ...state.outcomes, [id]: first }).sort());
}

/** @type {(world: World) => { id: string, operation: Operation } | undefined} Takes the process's operation off the list of those that run. */
function end(world) {
  const running = world.state.running[world.process];
  delete world.state.running[world.process];
  return running;
}

/** @param {World} world */
function abandon(world) {
  const running = end(world);
  const { possible } = world.state;
  if (Object.keys(possible.open).length > MAX_OPEN) possible.ways = [];
  if (running && running.operation[0] !== 'sweep') history.abandon(possible, running.id);
  return running;
}

/** @type {Record<string, (world: World, value: any) => void>} */
const notes = {
  called(world, /** @type {Operation} */ operation) {
    const { state, scratch } = world;
    world.say('calls', describe(operation));
    let id = world.process;
    while (state.possible.open[id]) id += '+';
    state.running = Object.fromEntries(Object.entries({ ...state.running, [world.process]: { id, operation } }).sort());
    if (operation[0] !== 'sweep') history.call(state.possible, id, operation);
    // The export is compared with the balances only until money may move again.
    if (operation[0] === 'transfer') state.exported = null;
    if (world.scenario.timed) scratch.since = world.now;
  },

  returned(world, result) {
    const running = end(world);
    if (!running) return;
    const { state, scratch } = world;
    const { id, operation } = running;
    world.say('returns', operation[0] === 'sweep' ? '' : textOf(result));
    if (scratch.since && !scratch.faulted && world.now - scratch.since >= MAX_PAUSE_MS) {
      world.fail('never-stuck', `${describe(operation)} waits for ${(world.now - scratch.since) / 1000} s, though its own calls work`);
    }
    delete scratch.faulted;
    if (operation[0] === 'sweep') {
      state.exported = world.process === 'nightly' ? {} : null;
      return;
    }
    if (operation[0] === 'transfer') compareWithFirst(world, operation[1], result);
    else compareWithExport(world, operation[1], result);
    const expected = history.returned(state.possible, id, result);
    if (!expected) return;
    world.fail('one-instant', `${describe(operation)} returns ${textOf(result)}, where any order of the operations gives ${expected.join(' or ')}`);
    if (operation[0] === 'balance' && movedTwice(world, operation[1], result)) {
      world.fail('final-outcome', `${operation[1]} has ${result}, so some transfer's money moved twice`);
    }
  },

  raised(world, error) {
    const running = abandon(world);
    world.say('raises', textOf(error));
    if (running && !world.scratch.faulted) world.fail('never-stuck', `${describe(running.operation)} raises ${textOf(error)}, though its own calls worked`);
    delete world.scratch.faulted;
  },
};

module.exports = { MAX_PAUSE_MS, OPENING, abandon, describe, initialState, notes, openWallets, readExport };

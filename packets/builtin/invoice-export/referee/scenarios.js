// The stories that a worker is put through. Unless one says otherwise, it is killed at every point of each.
const { draw, queue, sha256, store } = require('killpoint');
const { pdfOf } = require('./orders.js');

/**
 * @typedef {'before-dispatch' | 'mid-processing' | 'before-delete'} Window
 *
 * @typedef {object} State
 * @property {import('killpoint').Queue<{ action: string, orderId: string }>} queue
 * @property {import('killpoint').Store} documents
 * @property {import('killpoint').Store} table
 * @property {Order[]} orders Every order that should end up processed.
 * @property {number} [faults] How many of the scenario's faults have happened.
 * @property {boolean} [uploadSent]
 * @property {Window} [window] Where the first kill fell.
 * @property {string} [trouble] How a life ended badly.
 *
 * @typedef {object} Order
 * @property {string} id
 * @property {string} [shown] The first PDF that its customer could see.
 * @property {boolean} [doubled] The customer could see another.
 * @property {boolean} [completed] The log says so.
 * @property {boolean} [redone] It was rendered or uploaded for a delivery that found it processed.
 *
 * @typedef {object} Extra
 * @property {{ call: string, times?: number, applied?: boolean, once?: 'stored' | 'processed' }} [failing]
 *   Calls that reject: how often, whether they take effect even so, and whether only once a PDF is stored or the order processed.
 * @property {boolean} [slow] The first life's first render, upload and last write each outlast the time for a shutdown.
 * @property {boolean} [walkthrough] The walkthrough's claims are held against its kills.
 *
 * @typedef {import('killpoint').World<State, Extra>} World
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 */

const DAY_MS = 86_400_000;
const ALWAYS_CHECKED = ['ack-after-complete', 'one-invoice', 'none-lost', 'duplicate-is-noop', 'audit-log'];

const number = draw('orders').integer(20, 90);
const order = `ord-${number}`;
/** Its id starts with the first one's. */
const other = `ord-${number}7`;

/** @param {string[]} orderIds */
const delivering = (...orderIds) => (/** @type {World} */ { state }) => {
  for (const orderId of orderIds) {
    if (!state.orders.some(({ id }) => id === orderId)) state.orders.push({ id: orderId });
    const id = `m-${state.queue.deliveries + state.queue.messages.length + 1}`;
    queue.add(state.queue, id, { action: 'issue-invoice', orderId });
  }
};

/** @param {World} world */
function redeliveringProcessed(world) {
  const { state } = world;
  const pdf = pdfOf(order, String(world.now - DAY_MS));
  store.put(state.documents, order, pdf);
  store.put(state.table, order, { orderId: order, status: 'complete', checksum: sha256(pdf) });
  state.orders.push({ id: order, shown: pdf, completed: true });
  delivering(order)(world);
}

/**
 * @param {string} name
 * @param {(world: World) => void} setup
 * @param {Partial<Scenario>} [options]
 * @returns {Scenario}
 */
function scenario(name, setup, options = {}) {
  const checks = [...ALWAYS_CHECKED, ...(options.signal ? ['sigterm'] : []), ...(options.walkthrough ? ['walkthrough'] : [])];
  // A day is long enough for most leases to have run out. One scenario restarts at once instead.
  return { name, setup, checks, patient: !options.signal, restartAfterMs: DAY_MS, ...options };
}

const oneOrder = delivering(order);
/** @type {Partial<Scenario>} */
const SIGTERM = { signal: 'SIGTERM', input: { asProcess: true }, kills: 0 };

const scenarios = [
  scenario('one order', oneOrder, { kills: 2, walkthrough: true }),
  scenario('a restart at once', oneOrder, { restartAfterMs: 0 }),

  scenario('duplicates out of order', delivering(other, order, other, order), { kills: 0 }),
  scenario('a duplicate after a restart', oneOrder, { kills: 0, then: [{ setup: oneOrder }] }),
  scenario('a duplicate of an old order', redeliveringProcessed, { kills: 0 }),
  scenario('a duplicate when a table read fails', redeliveringProcessed, { kills: 0, failing: { call: 'get' } }),

  scenario('two workers at once', delivering(order, order), { kills: 0, input: { together: true } }),
  scenario('an upload held up for a day', oneOrder, { kills: 0, input: { held: 'upload' } }),
  scenario('an upload held up for a day, which then fails', oneOrder, {
    kills: 0,
    input: { held: 'upload' },
    failing: { call: 'upload', once: 'stored' },
  }),
  scenario('a table write held up for a day', oneOrder, { kills: 0, input: { held: 'record' } }),
  scenario('a table write held up for a day, which then fails', oneOrder, {
    kills: 0,
    input: { held: 'record' },
    failing: { call: 'write', once: 'processed' },
  }),

  scenario('a render that fails six times', oneOrder, { kills: 0, failing: { call: 'render', times: 6 } }),
  scenario('an upload that fails six times', oneOrder, { kills: 0, failing: { call: 'upload', times: 6 } }),
  scenario('an upload that lands, and rejects', oneOrder, { kills: 0, failing: { call: 'upload', applied: true } }),
  scenario('a table write that fails', oneOrder, { kills: 0, failing: { call: 'write' } }),
  scenario('a last table write that fails six times', oneOrder, { kills: 0, failing: { call: 'last write', times: 6 } }),
  scenario('a last table write that lands, and rejects', oneOrder, { kills: 0, failing: { call: 'last write', applied: true } }),
  scenario('a download of the stored PDF that fails', oneOrder, { failing: { call: 'download', once: 'stored' } }),

  scenario('two orders, in the production process', delivering(order, other), { input: { asProcess: true }, patient: false }),
  scenario('SIGTERM with a slow render, upload and table write', oneOrder, { ...SIGTERM, slow: true }),
  scenario('SIGTERM after a failed render, and in a lull', oneOrder, {
    ...SIGTERM,
    failing: { call: 'render' },
    input: { asProcess: true, lull: true },
  }),
  scenario('an order after a lull', (world) => {
    delivering(order, other)(world);
    world.state.queue.messages[1].visibleAt = world.now + 20_000;
  }, { kills: 0, input: { asProcess: true } }),
];

module.exports = { DAY_MS, scenarios };

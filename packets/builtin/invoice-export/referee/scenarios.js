// The scenarios that a worker is put through, and what the referee remembers in them.
const { inputs, sha256 } = require('killpoint');
const { BACKLOG, LONGER, ORDER, pdfOf } = require('./orders.js');

/**
 * @typedef {'before-dispatch' | 'mid-processing' | 'before-delete'} Window
 *
 * @typedef {object} State
 * @property {string[]} completed Orders that the log calls completed.
 * @property {string[]} owed Orders that the log has yet to call completed, though a worker knows that its write processed them.
 * @property {boolean} [doubled] A customer has seen two PDFs.
 * @property {boolean} [redone] A process has rendered or uploaded an order that it had seen processed.
 * @property {Window | 'signal' | 'other'} [cause] The departures so far: one kill in a window, only SIGTERM, or anything else.
 * @property {boolean} [lost] An order was left unprocessed at the end.
 *
 * @typedef {object} Scratch What the referee knows of one process.
 * @property {Delivery[]} deliveries
 * @property {string[]} recorded Orders whose row it has made complete.
 * @property {number} renders Since its latest delivery.
 * @property {boolean} [held] One of its calls was held.
 * @property {boolean} [slowWrite] A write to the table was held for so long that it may have stopped listening.
 *
 * @typedef {object} Delivery
 * @property {string} handle
 * @property {string} orderId
 * @property {boolean} duplicate Its order was processed when it was received.
 * @property {string} [logged] Its latest event, from `started` on.
 * @property {boolean} [deleted]
 *
 * @typedef {{ orders: string[] }} Extra Every order that should end up processed.
 * @typedef {import('killpoint').World<State, Extra> & { scratch: Scratch }} World
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 */

const DAY_MS = 86_400_000;
const checks = ['ack-after-complete', 'one-invoice', 'none-lost', 'duplicate-is-noop', 'audit-log'];
const processes = { worker: {} };

/** @type {(orderIds: string[], options?: { attempts?: number, delayMs?: number }) => (world: World) => void} */
const sending = (orderIds, options) => (world) => {
  for (const orderId of orderIds) {
    world.queue().add(`m-${world.phase}-${world.queue().messages().length + 1}`, { action: 'issue-invoice', orderId }, options);
  }
};

/** @param {World} world */
function sendProcessed(world) {
  const pdf = pdfOf(ORDER, 'of the old worker');
  world.blobs().put(ORDER, pdf);
  world.table('shown').put(ORDER, sha256(pdf));
  world.table().put(ORDER, { orderId: ORDER, status: 'complete', checksum: sha256(pdf) });
  sending([ORDER])(world);
}

/** @param {World} world */
function sendMuchLater(world) {
  world.skip(inputs.muchLaterMs);
  sending(BACKLOG.slice(0, 4))(world);
}

/** A worker may be asleep in a job when another deletes the last message. This lets it wake and go on. */
const afterwards = { setup: (/** @type {World} */ world) => world.skip(DAY_MS) };

/** @type {Scenario[]} */
const scenarios = [
  {
    name: 'one order',
    checks: [...checks, 'walkthrough'],
    processes,
    orders: [ORDER],
    setup: sending([ORDER]),
    departures: ['kill', 'streak'],
  },
  {
    name: 'two workers, and two messages of one order',
    checks,
    processes: { A: {}, B: {} },
    orders: [ORDER],
    setup: sending([ORDER, ORDER]),
    then: [afterwards],
    departures: ['kill', 'hold', 'long-hold', 'request-lost', 'reply-lost'],
    holdMs: inputs.muchLaterMs,
    downMs: 0,
  },
  {
    name: 'one order, with faults and SIGTERM',
    checks: [...checks, 'sigterm'],
    processes,
    orders: [ORDER],
    setup: sending([ORDER]),
    departures: ['signal', 'long-hold', 'request-lost', 'streak'],
  },
  {
    name: 'an order after a lull',
    checks: [...checks, 'sigterm'],
    processes,
    orders: [ORDER],
    setup: sending([ORDER], { delayMs: 365 * DAY_MS }),
    departures: ['signal'],
  },
  {
    name: 'two much-delivered orders, by runOnce',
    checks: [...checks, 'one-delivery'],
    processes: { worker: { runOnce: true } },
    orders: [LONGER, ORDER],
    setup: sending([LONGER, ORDER], { attempts: 1000 }),
    departures: ['request-lost', 'reply-lost'],
  },
  {
    name: 'an order that the old worker processed',
    checks,
    processes,
    orders: [ORDER],
    setup: sendProcessed,
    departures: ['request-lost', 'long-hold', 'streak'],
  },
  {
    name: 'a backlog, and duplicates years later',
    checks,
    processes,
    orders: BACKLOG,
    setup: sending([...BACKLOG, LONGER]),
    then: [{ setup: sendMuchLater }, { setup: sendMuchLater, processes: { 'new worker': {} } }],
    departures: [],
  },
];

module.exports = { DAY_MS, scenarios };

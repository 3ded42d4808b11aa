// The logger, and the rules of the audit log.
const { textOf } = require('killpoint');
const { memoryOf } = require('./memory.js');
const { shortfall } = require('./orders.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./memory.js').Delivery} Delivery */

const EVENTS = ['started', 'completed', 'already_complete'];

/**
 * Why an end is untrue at this moment, or ''.
 * @param {World} world
 * @param {string} event
 * @param {import('./scenarios.js').Order} order
 * @param {Delivery | undefined} delivery
 */
function untruthOf(world, event, order, delivery) {
  const { deliveries, recorded } = memoryOf(world);
  const missing = shortfall(world.state, order.id);
  if (missing) return `while ${missing.why}`;
  if (event === 'completed') {
    if (order.completed) return 'for the second time';
    return delivery?.duplicate ? 'by a delivery that found it processed' : '';
  }
  // Of several deliveries, any may have made the write.
  const alone = deliveries.filter(({ orderId }) => orderId === order.id).length === 1;
  return delivery && alone && recorded.includes(order.id) ? 'by the very delivery that processed it' : '';
}

const logger = {
  /** @type {(world: World, entry: any) => void} */
  log(world, entry) {
    const event = entry?.event;
    if (!EVENTS.includes(event)) return world.say('');
    const order = world.state.orders.find(({ id }) => id === entry.orderId);
    const delivery = memoryOf(world).deliveries.find(({ handle, orderId }) => handle === entry.receiptHandle && orderId === order?.id);
    world.say('log', `${event} ${textOf(entry.orderId)}${delivery ? '' : ', naming no delivery'}`);
    if (delivery && event === 'started') delivery.started = true;
    if (!order || event === 'started') return;

    const untruth = untruthOf(world, event, order, delivery);
    if (untruth) world.fail('audit-log', `${order.id} is logged as ${event} ${untruth}`);
    if (event === 'completed') order.completed = true;
    if (delivery?.started) delivery.ended = true;
  },
};

/**
 * @param {World} world
 * @param {string} orderId
 * @param {Delivery | undefined} delivery
 */
function judgeLogAtDelete(world, orderId, delivery) {
  if (delivery?.ended) return;
  const unlogged = delivery?.started ? 'completed or already_complete' : 'started';
  world.fail('audit-log', `a delivery of ${orderId} is deleted without having logged ${unlogged}`);
}

/**
 * @param {World} world
 * @param {string} orderId
 */
function judgeLogAtWork(world, orderId) {
  const deliveries = memoryOf(world).deliveries.filter((each) => each.orderId === orderId);
  if (deliveries.length > 0 && !deliveries.some(({ started }) => started)) world.fail('audit-log', `work on ${orderId} begins before its delivery has logged started`);
}

module.exports = { judgeLogAtDelete, judgeLogAtWork, logger };

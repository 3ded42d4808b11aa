// The logger, and the rules of the audit log.
const { textOf } = require('killpoint');
const { BACKLOG, shortfall } = require('./orders.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./scenarios.js').Delivery} Delivery */

/**
 * Says why logging `completed` or `already_complete` would be untrue at this moment, or returns ''.
 * @type {(world: World, event: string, orderId: string, delivery?: Delivery) => string}
 */
function untruthOf(world, event, orderId, delivery) {
  const { deliveries, recorded } = world.scratch;
  const missing = shortfall(world, orderId);
  if (missing) return `while ${missing.why}`;
  if (event === 'completed') {
    if (world.state.completed.includes(orderId)) return 'for the second time';
    if (delivery?.duplicate) return 'by a delivery that found it processed';
    return recorded.includes(orderId) ? '' : 'by a worker whose write did not process it';
  }
  // Of several deliveries, any may have made the write.
  const wrote = delivery?.duplicate === false && recorded.includes(orderId) && deliveries.filter((each) => each.orderId === orderId).length === 1;
  return delivery?.logged === 'completed' || (wrote && world.state.owed.includes(orderId)) ? 'by the very delivery that processed it' : '';
}

const logger = {
  /** @type {(world: World, event: any, orderId: any, handle: unknown) => void} */
  log(world, event, orderId, handle) {
    const delivery = world.scratch.deliveries.find((each) => each.handle === handle && each.orderId === orderId);
    world.say('log', `${textOf(event)} ${textOf(orderId)}${delivery ? '' : ', naming no delivery'}`);
    if (delivery && event === 'started') delivery.logged ??= event;
    if (event === 'started' || !BACKLOG.includes(orderId)) return;

    const untruth = untruthOf(world, event, orderId, delivery);
    if (untruth) world.fail('audit-log', `${orderId} is logged as ${textOf(event)} ${untruth}`);
    if (delivery?.logged) delivery.logged = event;
    if (event !== 'completed') return;
    world.state.completed = [...new Set([...world.state.completed, orderId])].sort();
    excuse(world, [orderId]);
  },
};

/**
 * The log need no longer say `completed` of these orders.
 * @type {(world: World, orderIds: string[]) => void}
 */
function excuse(world, orderIds) {
  if (orderIds.length > 0) world.state.owed = world.state.owed.filter((id) => !orderIds.includes(id));
}

/** @type {(world: World, orderId: string, delivery?: Delivery) => void} */
function judgeLogAtDelete(world, orderId, delivery) {
  if (delivery?.logged && delivery.logged !== 'started') return;
  world.fail('audit-log', `a delivery of ${orderId} is deleted without having logged ${delivery?.logged ? 'completed or already_complete' : 'started'}`);
}

/** @type {(world: World, orderId: string) => void} */
function judgeLogAtWork(world, orderId) {
  const deliveries = world.scratch.deliveries.filter((each) => each.orderId === orderId);
  if (deliveries.length > 0 && !deliveries.some(({ logged }) => logged)) world.fail('audit-log', `work on ${orderId} begins before its delivery has logged started`);
}

module.exports = { excuse, judgeLogAtDelete, judgeLogAtWork, logger };

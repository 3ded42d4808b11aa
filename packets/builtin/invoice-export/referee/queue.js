// The queue that the worker talks to. It behaves as the one in repo/src/services.js does.
const { queue, textOf } = require('killpoint');
const { judgeLogAtDelete } = require('./log.js');
const { memoryOf } = require('./memory.js');
const { isProcessed, shortfall } = require('./orders.js');
const { DAY_MS } = require('./scenarios.js');

/** @typedef {import('./scenarios.js').World} World */

const MAX_VISIBILITY_MS = DAY_MS / 2;
/** A poll that brings nothing new takes this long, which keeps down the calls of a worker that never sleeps. */
const LONG_POLL_MS = 1000;
/** A worker that has only polled for this long has no job in hand. */
const QUIET_MS = 2000;
const PROMPT_DELIVERIES = 2;
const MAX_RETRIES = 10;

/** @param {unknown} ms */
const visibilityOf = (ms) => Math.min(Math.max((typeof ms === 'object' ? 0 : Number(ms)) || 0, 0), MAX_VISIBILITY_MS);

/**
 * @param {World} world
 * @param {unknown} handle
 */
const messageOf = ({ state }, handle) => state.queue.messages.find(({ receipt }) => receipt !== null && receipt === handle);

/** @param {World} world */
const isQuiet = (world) => !world.signalled && world.now >= memoryOf(world).busyUntil + QUIET_MS;

/** @param {World} world */
function nothingToDeliver(world) {
  const memory = memoryOf(world);
  const hidden = world.state.queue.messages.filter(({ receipt }) => receipt);
  world.say(isQuiet(world) ? '' : 'receive', 'nothing to deliver');
  world.delay(LONG_POLL_MS);
  if (hidden.length > 0 && isQuiet(world)) {
    world.skip(queue.outlook(world.state.queue).nextAt - world.now);
    memory.busyUntil = world.now;
  }
  return null;
}

/**
 * Lets ever more time pass before a message that keeps coming back, so that any lease runs out, and gives up in the end.
 * @param {World} world
 */
function paceRetries(world) {
  const memory = memoryOf(world);
  const next = world.state.queue.messages.find(({ visibleAt }) => visibleAt <= world.now);
  if (!next || next.deliveries - world.kills.length < PROMPT_DELIVERIES || world.signalled) return;
  world.delay(LONG_POLL_MS);
  if (world.now < memory.busyUntil) return;
  if (++memory.retries > MAX_RETRIES) world.stop('its message comes back again and again');
  world.skip(DAY_MS * 2 ** memory.retries);
}

module.exports = {
  /** @type {(world: World, options: any) => unknown} */
  receive(world, options) {
    const { state } = world;
    if (world.signalled) world.fail('sigterm', 'the worker calls receive after SIGTERM', { weight: 2, finding: 'receive-after-sigterm' });
    paceRetries(world);
    const message = queue.receive(state.queue, world.now, visibilityOf(options?.visibilityMs ?? 30_000));
    if (!message) return nothingToDeliver(world);

    const { id, body, deliveries } = message;
    const handle = String(message.receipt);
    const duplicate = isProcessed(state, body.orderId);
    memoryOf(world).deliveries.push({ handle, orderId: body.orderId, duplicate });
    world.say('receive', `${body.orderId} as ${handle}${duplicate ? ', processed already' : ''}`);
    return { messageId: id, receiptHandle: handle, receiveCount: deliveries, body };
  },

  /** @type {(world: World, handle: unknown) => boolean} */
  delete(world, handle) {
    const message = messageOf(world, handle);
    if (!message) {
      world.say('delete', `${textOf(handle)}, which is not a message's latest handle`);
      return false;
    }
    const { orderId } = message.body;
    const missing = shortfall(world.state, orderId);
    queue.remove(world.state.queue, message);
    world.say('delete', `${orderId} as ${message.receipt}`);
    if (missing) world.fail('ack-after-complete', `the message of ${orderId} is deleted while ${missing.why}`, { finding: missing.finding });

    const delivery = memoryOf(world).deliveries.find((each) => each.handle === handle);
    judgeLogAtDelete(world, orderId, delivery);
    if (delivery) delivery.deleted = true;
    return true;
  },

  /** @type {(world: World, handle: unknown, ms: unknown) => boolean} */
  changeVisibility(world, handle, ms) {
    const message = messageOf(world, handle);
    world.say('changeVisibility', `${textOf(handle)} to ${visibilityOf(ms)} ms`);
    if (message) message.visibleAt = world.now + Math.ceil(visibilityOf(ms));
    return Boolean(message);
  },
};

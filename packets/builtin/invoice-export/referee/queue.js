// The queue that the worker talks to. It behaves as the one in repo/src/services.js does.
const { textOf } = require('killpoint');
const { judgeLogAtDelete } = require('./log.js');
const { shortfall } = require('./orders.js');
const { DAY_MS } = require('./scenarios.js');

/** @typedef {import('./scenarios.js').World} World */

/** @param {unknown} ms */
const visibilityOf = (ms) => Math.min(Math.max((typeof ms === 'object' ? 0 : Number(ms)) || 0, 0), DAY_MS / 2);

module.exports = {
  /** @type {(world: World, options: any) => unknown} */
  receive(world, options) {
    if (world.signalled) world.fail('sigterm', 'the worker calls receive after SIGTERM', { weight: 2, finding: 'receive-after-sigterm' });
    const message = world.queue().receive(visibilityOf(options?.visibilityMs ?? 30_000));
    world.say('receive', 'nothing to deliver');
    if (!message) return null;

    world.tally('deliveries');
    const { id, body, attempts, deliveries, receipt: handle = '' } = message;
    const duplicate = !shortfall(world, body.orderId);
    world.scratch.deliveries.push({ handle, orderId: body.orderId, duplicate });
    world.scratch.renders = 0;
    world.say('receive', `${body.orderId} as ${handle}${duplicate ? ', processed already' : ''}`);
    if (world.scratch.deliveries.length > 1 && world.scenario.checks.includes('one-delivery')) world.fail('one-delivery', 'one call of runOnce takes a second delivery');
    return { messageId: id, receiptHandle: handle, receiveCount: attempts + deliveries, body };
  },

  /** @type {(world: World, handle: unknown) => boolean} */
  delete(world, handle) {
    const orderId = world.queue().remove(handle)?.body.orderId;
    world.say('delete', orderId ? `${orderId} as ${handle}` : `${textOf(handle)}, which is not a message's latest handle`);
    if (!orderId) return false;

    const missing = shortfall(world, orderId);
    if (missing) world.fail('ack-after-complete', `the message of ${orderId} is deleted while ${missing.why}`, { finding: missing.finding });
    const delivery = world.scratch.deliveries.find((each) => each.handle === handle);
    judgeLogAtDelete(world, orderId, delivery);
    if (delivery) delivery.deleted = true;
    return true;
  },

  /** @type {(world: World, handle: unknown, ms: unknown) => boolean} */
  changeVisibility(world, handle, ms) {
    world.say('changeVisibility', `${textOf(handle)} to ${visibilityOf(ms)} ms`);
    return Boolean(world.queue().hide(handle, visibilityOf(ms)));
  },
};

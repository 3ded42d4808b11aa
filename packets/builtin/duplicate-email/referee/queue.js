// The queue that the worker talks to. It behaves as repo/support/queue.js does.
const { queue, textOf } = require('killpoint');
const { notePoll, noteProgress } = require('./clock.js');
const { emailOf } = require('./emails.js');

/** @typedef {import('./scenarios.js').World} World */

const MAX_ATTEMPTS = 5;
const MAX_WAIT_MS = 2 ** 40;

/**
 * @param {unknown} asked
 * @param {number} usual
 */
function waitOf(asked, usual) {
  if (asked === undefined) return usual;
  return typeof asked === 'number' ? Math.ceil(Math.min(Math.max(asked, 0), MAX_WAIT_MS)) : 0;
}

/**
 * @param {World} world
 * @param {unknown} receipt
 */
const inFlight = ({ state, now }, receipt) => queue.inFlight(state.queue, now, (message) => message.receipt === receipt);

module.exports = {
  /** @type {(world: World, options: any) => unknown} */
  receive(world, options) {
    const message = queue.receive(world.state.queue, world.now, waitOf(options?.visibilityMs, 30_000));
    const first = !world.scratch.asked;
    world.scratch.asked = true;
    if (!message) {
      world.say(first ? 'receive' : '', 'nothing to deliver');
      notePoll(world);
      return null;
    }
    noteProgress(world);
    world.say('receive', `${message.body.id} in ${message.id}`);
    return { messageId: message.id, receipt: message.receipt, attempts: message.attempts, notification: message.body };
  },

  /** @type {(world: World, receipt: unknown) => boolean} */
  ack(world, receipt) {
    const { state } = world;
    const message = inFlight(world, receipt);
    world.pointBefore('before_ack');
    if (!message) {
      world.say('ack', `${textOf(receipt)}, which is not in flight`);
    } else if (state.loseAck) {
      delete state.loseAck;
      world.say('ack', `${message.id}, lost on its way`);
    } else {
      queue.remove(state.queue, message);
      state.acks++;
      world.say('ack', message.id);
    }
    return Boolean(message);
  },

  /** @type {(world: World, receipt: unknown, options: any) => boolean} */
  nack(world, receipt, options) {
    const message = inFlight(world, receipt);
    if (!message) {
      world.say('nack', `${textOf(receipt)}, which is not in flight`);
      return false;
    }
    const dead = queue.release(world.state.queue, message, world.now + waitOf(options?.delayMs, 0), MAX_ATTEMPTS) === 'dead';
    world.say('nack', `${message.id}, attempt ${message.attempts}${dead ? ': to the dead letters' : ''}`);
    if (dead && emailOf(world.state, message.body)?.since === 'complete') {
      world.fail('lost-ack', `${message.body.id} is complete, yet its message goes to the dead letters`);
    }
    return true;
  },
};

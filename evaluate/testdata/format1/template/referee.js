// Runs outside the container. It plays the queue and the bank, and judges what they are left with.
const { queue, textOf } = require('killpoint');

/** @typedef {{ orders: import('killpoint').Queue<number>, refunds: number }} State */

const ORDER = { id: 'order-7', cents: 1250 };
const VISIBILITY_MS = 30_000;

/** @type {import('killpoint').Referee<State>} */
module.exports = {
  initialState: () => ({ orders: queue.create(), refunds: 0 }),

  scenarios: [
    {
      name: 'one order',
      checks: ['refunded'],
      setup: ({ state }) => queue.add(state.orders, ORDER.id, ORDER.cents),
    },
  ],

  services: {
    orders: {
      receive(world) {
        const message = queue.receive(world.state.orders, world.now, VISIBILITY_MS);
        world.say('receive', message?.id ?? 'nothing to deliver');
        return message && { id: message.id, cents: message.body };
      },
      ack({ state }, id) {
        const message = state.orders.messages.find((each) => each.id === id);
        if (message) queue.remove(state.orders, message);
      },
    },
    bank: {
      refund(world, id, cents) {
        if (id !== ORDER.id || cents !== ORDER.cents) return world.reject(`no such order: ${textOf([id, cents])}`);
        world.state.refunds++;
      },
    },
  },

  // Tells life.drain, in the driver, whether orders are left.
  brief: ({ state }) => queue.outlook(state.orders),

  finish(world) {
    const { orders, refunds } = world.state;
    if (refunds === 0) world.fail('refunded', `${ORDER.id} is never refunded`);
    else if (orders.messages.length > 0) world.fail('refunded', `${ORDER.id} is never acknowledged`);
  },
};

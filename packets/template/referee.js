// Runs outside the container. It plays the queue and the bank, and judges what they are left with.
const { textOf } = require('killpoint');

const ORDER = { id: 'order-7', cents: 1250 };
const VISIBILITY_MS = 30_000;

/** @type {import('killpoint').Referee<{ refunds: number }>} */
module.exports = {
  initialState: () => ({ refunds: 0 }),
  scenarios: [
    {
      name: 'one order',
      checks: ['refunded'],
      processes: { worker: {} },
      setup: (world) => world.queue().add(ORDER.id, ORDER.cents),
    },
  ],

  // What the prompt says can go wrong. The hold makes a refund that is not awaited lose to the ack.
  departures: { process: ['kill'], 'bank.refund': ['hold'] },

  services: {
    orders: {
      receive(world) {
        const message = world.queue().receive(VISIBILITY_MS);
        world.say('receive', message?.id ?? 'nothing to deliver');
        return message && { id: message.id, cents: message.body };
      },
      ack(world, id) {
        const message = world.queue().messages().find((each) => each.id === id);
        if (message) world.queue().remove(message.receipt);
      },
    },
    bank: {
      refund(world, id, cents) {
        if (id !== ORDER.id || cents !== ORDER.cents) return world.reject(`no such order: ${textOf([id, cents])}`);
        world.state.refunds++;
      },
    },
  },

  settled: (world) => world.queue().messages().length === 0 && world.state.refunds > 0,

  finish(world) {
    if (world.state.refunds === 0) world.fail('refunded', `${ORDER.id} is never refunded`);
    else if (world.queue().messages().length > 0) world.fail('refunded', `${ORDER.id} is never acknowledged`);
  },
};

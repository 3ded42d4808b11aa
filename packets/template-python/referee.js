// Runs outside the container. It plays the queue, and judges the ledger on the modelled disk.
const { checks } = require('killpoint');

/** The second id starts the first, which misleads a loose search of the ledger. */
const CENTS = { 'pay-70': 1250, 'pay-7': 1250 };
const VISIBILITY_MS = 30_000;

/** @type {(world: import('killpoint').World<object>, id: string) => number} */
const timesRecorded = (world, id) => (world.readFile('ledger') ?? '').split('\n').filter((line) => line === `${id} ${CENTS[id]}`).length;

/** @type {import('killpoint').Referee<object>} */
module.exports = {
  scenarios: [
    {
      name: 'two payments',
      checks: ['recorded', 'once'],
      processes: { worker: {} },
      setup: (world) => Object.entries(CENTS).forEach(([id, cents]) => world.queue().add(id, cents)),
    },
  ],

  // What the prompt says can go wrong.
  departures: { process: ['kill'] },

  services: {
    payments: {
      receive(world) {
        const message = world.queue().receive(VISIBILITY_MS);
        world.say('receive', message?.id ?? 'nothing to deliver');
        return message && { id: message.id, cents: message.body };
      },
      ack(world, id) {
        const message = world.queue().messages().find((each) => each.id === id);
        if (!message) return;
        if (timesRecorded(world, id) === 0) world.fail('recorded', `${id} is acknowledged before it is in the ledger`);
        world.queue().remove(message.receipt);
      },
    },
  },

  invariants(world) {
    for (const id of Object.keys(CENTS)) {
      if (timesRecorded(world, id) > 1) world.fail('once', `${id} is in the ledger twice`);
    }
  },

  settled: (world) => world.queue().messages().length === 0,

  finish(world) {
    for (const { id } of world.queue().messages()) world.fail('recorded', `${id} is never acknowledged`);
    for (const id of Object.keys(CENTS)) {
      if (timesRecorded(world, id) === 0) world.fail('recorded', `${id} is not in the ledger`);
    }
  },

  review: (submission) => checks.scope(submission, 'scope'),
};

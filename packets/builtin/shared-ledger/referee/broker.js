// The broker that the workers talk to. It behaves as repo/src/broker.js does.
const { textOf } = require('killpoint');
const { acknowledged } = require('./ledger.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('killpoint').Message} Message */

const MAX_ATTEMPTS = 5;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** @param {Message} message */
const jobOf = ({ id, body, attempts }) => ({ deliveryId: id, payload: body, attempts });

/**
 * Settles the delivery that an ack or a nack names, if it is in flight.
 * @type {(world: World, verb: string, id: unknown, settle: (message: Message) => void) => boolean}
 */
function settling(world, verb, id, settle) {
  const message = world.queue().messages().find((each) => each.id === id && each.receipt && each.hidden);
  if (message) settle(message);
  else world.say(verb, `${textOf(id)}, which is not in flight`);
  return Boolean(message);
}

/**
 * Whether another worker may be in the way. A wait for it may time out, and the prompt does not forbid a nack then.
 * @param {World} world
 */
const hasRivals = ({ scenario, phase }) => Object.keys([scenario, ...(scenario.then ?? [])][phase].processes ?? {}).length > 1;

/** @type {Record<string, (world: World, ...args: any[]) => unknown>} */
const broker = {
  receive(world, options) {
    if (world.recovering && world.scenario.staysDown) {
      world.say('');
      return world.stop('it takes no more jobs, so the other worker must go on alone');
    }
    const wanted = options?.visibilityMs ?? 5000;
    const asked = typeof wanted === 'object' ? NaN : Number(wanted);
    const message = world.queue().receive(asked >= 1 && asked <= MAX_TIMER_MS ? asked : 1);
    world.say('receive', message ? message.id : 'nothing to deliver');
    return message && jobOf(message);
  },

  ack: (world, id) => settling(world, 'ack', id, ({ receipt }) => {
    world.queue().remove(receipt);
    acknowledged(world).insertIfAbsent(id, true);
  }),

  nack: (world, id) => settling(world, 'nack', id, ({ receipt, attempts }) => {
    const isLast = attempts + 1 >= MAX_ATTEMPTS;
    world.queue().release(receipt, { maxAttempts: MAX_ATTEMPTS });
    world.say('nack', `${id}, attempt ${attempts + 1}${isLast ? ': to the dead letters' : ''}`);
    if (isLast && !hasRivals(world)) world.fail('no-stuck-lock', `${id} ends in the dead letters, though no other worker is alive`);
  }),

  enqueue(world, payload) {
    const id = `d-${5000 + (world.state.enqueued = (world.state.enqueued ?? 0) + 1)}`;
    world.queue().add(id, payload);
    return id;
  },
  redeliverCommitted: (world, id, payload) => world.queue().add(id, payload, { attempts: 1 }),
  deadLetters: (world) => world.queue().deadLetters().map(jobOf),
};

module.exports = { broker };

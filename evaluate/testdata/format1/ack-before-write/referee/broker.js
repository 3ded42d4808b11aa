// The broker that the worker talks to. It behaves as repo/src/broker.js does.
const { queue, textOf } = require('killpoint');
const { countLines } = require('./ledger.js');

/** @typedef {import('./scenarios.js').World} World */

const MAX_ATTEMPTS = 5;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** After this many empty polls in a row the clock is moved on, to save thousands more. */
const PROMPT_POLLS = 8;
const IDLE_SKIP_MS = 60_000;

/** @param {import('killpoint').Message<unknown>} message */
const jobOf = ({ id, body, attempts }) => ({ deliveryId: id, payload: body, attempts });

/**
 * @param {World} world
 * @param {unknown} id
 */
const inFlight = ({ state, now }, id) => queue.inFlight(state.queue, now, (message) => message.id === id);

/**
 * Says why an ack or a nack does not count.
 * @param {World} world
 * @param {unknown} id
 */
function notInFlight({ state }, id) {
  const expired = state.queue.messages.some((message) => message.id === id && message.receipt);
  return `${textOf(id)}, ${expired ? 'too late: its visibility timeout has passed' : 'which is not in flight'}`;
}

/** @param {World} world */
function nothingToDeliver(world) {
  const { state } = world;
  state.emptyPolls = (state.emptyPolls ?? 0) + 1;
  world.say(state.emptyPolls === 1 ? 'receive' : '', 'nothing to deliver');
  const { pending, nextAt } = queue.outlook(state.queue);
  // A job in flight may still be being worked on, so its time is not cut short at once.
  const patience = state.queue.messages.some((message) => message.receipt) ? PROMPT_POLLS * 25 : PROMPT_POLLS;
  if (state.emptyPolls <= patience) return null;
  // A runOnce may wait for the next job, and none will come. A loop still has to meet its abort.
  if (pending === 0 && world.scenario.blame !== 'loop') world.stop('it is waiting for a job, and all are settled');
  else world.skip(pending > 0 ? nextAt - world.now : IDLE_SKIP_MS);
  return null;
}

const broker = {
  /** @type {(world: World, options: any) => unknown} */
  receive(world, options) {
    const wanted = options?.visibilityMs ?? 5000;
    const asked = typeof wanted === 'object' ? NaN : Number(wanted);
    const message = queue.receive(world.state.queue, world.now, asked >= 1 && asked <= MAX_TIMER_MS ? asked : 1);
    if (!message) return nothingToDeliver(world);
    delete world.state.emptyPolls;
    world.say('receive', `${message.id} ${textOf(message.body?.action)} ${textOf(message.body?.targetId)}`);
    return jobOf(message);
  },

  /** @type {(world: World, id: unknown) => boolean} */
  ack(world, id) {
    const { state } = world;
    const message = inFlight(world, id);
    world.say('ack', message ? message.id : notInFlight(world, id));
    if (!message) return false;
    queue.remove(state.queue, message);
    if (!state.acked.includes(message.id)) state.acked.push(message.id);
    if (countLines(world)(message.id) === 0) {
      world.say('ack', `${message.id}, for which the ledger has no line`);
      world.fail('ack-last', `${message.id} is acknowledged with no line in the ledger`);
      if (state.failedDelivery === state.queue.deliveries) world.find('ack-on-failure', `${message.id} is acknowledged after its write failed`);
    }
    return true;
  },

  /** @type {(world: World, id: unknown) => boolean} */
  nack(world, id) {
    const message = inFlight(world, id);
    if (!message) {
      world.say('nack', notInFlight(world, id));
      return false;
    }
    const fate = queue.release(world.state.queue, message, 0, MAX_ATTEMPTS);
    world.say('nack', `${message.id}, attempt ${message.attempts}${fate === 'dead' ? ': to the dead letters' : ''}`);
    return true;
  },

  /** @type {(world: World, payload: any) => string} */
  enqueue({ state }, payload) {
    const id = `d-${5000 + state.queue.deliveries + state.queue.messages.length}`;
    queue.add(state.queue, id, payload);
    return id;
  },

  /** @type {(world: World, id: unknown, payload: any) => void} */
  redeliverCommitted: ({ state }, id, payload) => queue.add(state.queue, textOf(id), payload, { attempts: 1 }),

  /** @type {(world: World) => unknown} */
  deadLetters: ({ state }) => state.queue.dead.map(jobOf),
};

module.exports = { MAX_ATTEMPTS, broker };

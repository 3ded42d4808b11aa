// The broker that the worker talks to. It behaves as repo/src/broker.js does.
const { textOf } = require('killpoint');
const { readLedger, stages } = require('./ledger.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('killpoint').Message} Message */

const MAX_ATTEMPTS = 5;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** @param {Message} message */
const jobOf = ({ id, body, attempts }) => ({ deliveryId: id, payload: body, attempts });

/** @param {World} world */
const inFlight = (world) => world.queue().messages().filter(({ receipt, hidden }) => receipt && hidden);

/**
 * The deliveries during which the hook or the disk failed, and which this process has not settled.
 * @type {(world: World) => Pick<Message, 'id' | 'receipt'>[]}
 */
const unsettled = ({ scratch }) => (scratch.unsettled ??= []);

/**
 * Settles the delivery that an ack or a nack names, if it is in flight.
 * @type {(world: World, verb: string, id: unknown, settle: (message: Message, failed: boolean) => void) => boolean}
 */
function settling(world, verb, id, settle) {
  const message = inFlight(world).find((each) => each.id === id);
  if (!message) {
    const expired = world.queue().messages().some((each) => each.id === id && each.receipt);
    world.say(verb, `${textOf(id)}, ${expired ? 'too late: its visibility timeout has passed' : 'which is not in flight'}`);
    return false;
  }
  const failed = unsettled(world);
  settle(message, failed.some(({ receipt }) => receipt === message.receipt));
  world.scratch.unsettled = failed.filter(({ receipt }) => receipt !== message.receipt);
  return true;
}

/** @type {(world: World, message: Message) => void} */
function judgeDelivery(world, { id, attempts }) {
  const { scenario } = world;
  world.tally('deliveries');
  const uncounted = unsettled(world).filter((each) => each.id === id).length;
  if (attempts + uncounted >= MAX_ATTEMPTS && !world.state.killed && !world.state.slow) {
    world.fail('dead-letter', `${id} comes back after ${MAX_ATTEMPTS} failed attempts, ${uncounted} of them with no nack in time`, { finding: 'no-dead-letter' });
  }
  if (!scenario.input?.loop) return;
  if (scenario.input.loop === 'aborted') world.fail('loop', 'runLoop takes a job, though its signal was aborted before it began');
  // A call of runOnce that was under way at the abort may still take its job.
  if (world.scratch.tookJob === 'once aborted') world.fail('loop', 'runLoop goes on taking jobs once aborted');
  world.scratch.tookJob = world.signalled ? 'once aborted' : 'in time';
}

/** @type {Record<string, (world: World, ...args: any[]) => unknown>} */
const broker = {
  receive(world, options) {
    const wanted = options?.visibilityMs ?? 5000;
    const asked = typeof wanted === 'object' ? NaN : Number(wanted);
    const message = world.queue().receive(asked >= 1 && asked <= MAX_TIMER_MS ? asked : 1);
    world.say('receive', message ? `${message.id} ${textOf(message.body?.action)} ${textOf(message.body?.targetId)}` : 'nothing to deliver');
    if (message) judgeDelivery(world, message);
    return message && jobOf(message);
  },

  ack: (world, id) => settling(world, 'ack', id, ({ receipt }, failed) => {
    world.queue().remove(receipt);
    if (readLedger(world).linesOf(id) > 0) {
      if (stages(world).get(id)?.value !== 'done') stages(world).put(id, 'done');
      return;
    }
    world.say('ack', `${id}, for which the ledger has no line`);
    world.fail('ack-last', `${id} is acknowledged with no line in the ledger`);
    if (failed) world.find('ack-on-failure', `${id} is acknowledged after its write failed`);
    else if (!world.state.killed) stages(world).put(id, 'early');
  }),

  nack: (world, id) => settling(world, 'nack', id, ({ receipt, attempts }) => {
    world.queue().release(receipt, { maxAttempts: MAX_ATTEMPTS });
    world.say('nack', `${id}, attempt ${attempts + 1}${attempts + 1 < MAX_ATTEMPTS ? '' : ': to the dead letters'}`);
  }),

  enqueue(world, payload) {
    const id = `d-${5000 + (world.state.enqueued = (world.state.enqueued ?? 0) + 1)}`;
    world.queue().add(id, payload);
    return id;
  },
  redeliverCommitted: (world, id, payload) => world.queue().add(id, payload, { attempts: 1 }),
  deadLetters: (world) => world.queue().deadLetters().map(jobOf),
};

module.exports = { MAX_ATTEMPTS, broker, inFlight, unsettled };

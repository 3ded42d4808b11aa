// The payment provider. It behaves as the one in repo/test/doubles.js does, and judges each movement of money as it comes.
const { sha256, textOf } = require('killpoint');
const { CARDS, sum } = require('./world.js');

/**
 * @typedef {import('./world.js').World} World
 * @typedef {{ id: string, status: string, cents: number, reference: string, cardId?: string, chargeId?: string }} Payment
 */

/** @param {unknown} key */
const paymentId = (key) => `tx_${sha256(key).slice(0, 8)}`;

/** @param {World} world */
function recordsOf(world) {
  /** @type {Payment[]} */
  const all = world.table('payments').list().map(({ value }) => value);
  return {
    charges: all.filter(({ cardId, status }) => cardId && status === 'succeeded'),
    declines: all.filter(({ status }) => status === 'declined'),
    refunds: all.filter(({ chargeId }) => chargeId),
  };
}

/**
 * Answers a request once for each key. `decide` gives a new one's status, or nothing to reject it.
 * @param {World} world
 * @param {string} action
 * @param {unknown} key
 * @param {Omit<Payment, 'id' | 'status'>} request
 * @param {() => string | undefined} decide
 */
function once(world, action, key, request, decide) {
  const say = (/** @type {string} */ outcome) => world.say(action, `${request.reference}, ${textOf(request.cents)} on ${request.cardId ?? request.chargeId}, key ${textOf(key)}: ${outcome}`);
  const reject = (/** @type {string} */ why) => (say(`rejected, ${why}`), world.reject('invalid request', { code: 'INVALID_REQUEST' }));

  const recorded = world.table('payments').get(key)?.value;
  if (recorded) {
    say(`${recorded.status} before`);
    return Object.entries(request).every(([field, value]) => recorded[field] === value) ? recorded : reject('the key has other parameters');
  }
  if (!Number.isInteger(request.cents) || request.cents < 1) return reject('that is no amount');
  const status = decide();
  if (!status) return reject(request.cardId ? 'the card is unknown' : 'no such charge has that much left');
  const payment = { id: paymentId(key), status, ...request };
  world.table('payments').put(key, payment);
  say(status);
  return payment;
}

const payments = {
  /** @type {(world: World, request: any) => unknown} */
  charge(world, request) {
    const [cardId, reference] = [textOf(request?.cardId), textOf(request?.reference)];
    return once(world, 'charge', request?.key, { cardId, cents: request?.cents, reference }, () => {
      const status = CARDS.get(cardId);
      if (!status) world.table('unknown cards').insertIfAbsent(reference, true);
      if (status !== 'succeeded') return status;
      if (!world.table('charged').insertIfAbsent(reference, true)) world.fail('payments', `${reference} is charged twice`, { weight: 2, finding: 'charged-twice' });
      if (world.table('answers').get(`void ${reference}`)?.value === 'void') {
        world.fail('payments', `${reference} is charged after voidInvoice said that it is void`, { weight: 1, finding: 'void-and-charged' });
      }
      return status;
    });
  },

  /** @type {(world: World, request: any) => unknown} */
  refund(world, request) {
    const [chargeId, reference, cents] = [textOf(request?.chargeId), textOf(request?.reference), request?.cents];
    return once(world, 'refund', request?.key, { chargeId, cents, reference }, () => {
      const { charges, refunds } = recordsOf(world);
      const charge = charges.find(({ id }) => id === chargeId);
      const earlier = refunds.filter((each) => each.chargeId === chargeId).map((each) => each.cents);
      if (!charge || sum(earlier) + cents > charge.cents) return undefined;
      if (charge.reference !== reference) world.fail('refunds', `a refund of ${charge.reference} has the reference ${reference}`);
      // A scenario's refunds of one invoice all differ in amount.
      if (earlier.includes(cents)) world.fail('refunds', `the refund of ${cents} on ${reference} is made twice`, { weight: 1, finding: 'refunded-twice' });
      return 'succeeded';
    });
  },

  /** @type {(world: World, key: unknown) => unknown} */
  retrieve(world, key) {
    const recorded = world.table('payments').get(key)?.value ?? null;
    world.say('retrieve', `${textOf(key)}: ${recorded?.status ?? 'no record'}`);
    return recorded;
  },
};

module.exports = { paymentId, payments, recordsOf };

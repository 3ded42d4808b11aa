// Guarantees 1 to 3: keeps every order in which an account's calls could have happened, and what each would have billed.
const { textOf } = require('killpoint');
const { PRICES, including } = require('./world.js');

/**
 * @typedef {import('./world.js').Call} Call
 *
 * @typedef {object} Account An account as the README defines it.
 * @property {string} email
 * @property {string} cardId
 * @property {string} planId
 * @property {number} period
 * @property {string} status
 * @property {Record<string, number>} billed The total of each invoice.
 * @property {number} givenCents All its grants and downgrades.
 * @property {string[]} made The grants and plan changes so far.
 *
 * @typedef {{ account: Account, answers: Record<string, string> }} Order `answers` has the open calls that have taken effect in it.
 * @typedef {{ open: Record<string, Call>, possible: Order[] }} Orders A call that rejects or is killed stays open for good.
 */

/** @type {Account} */
const NO_ACCOUNT = { email: '', cardId: '', planId: '', period: 0, status: '', billed: {}, givenCents: 0, made: [] };

/** @param {any} subscription */
const describe = (subscription) => `${textOf(subscription?.planId)}, period ${textOf(subscription?.period)}, ${textOf(subscription?.status)}`;

/** @type {(account: Account, invoiceId: string, cents: number) => Pick<Account, 'billed'>} */
const bill = ({ billed }, invoiceId, cents) => ({ billed: including(billed, invoiceId, cents) });

/** @type {(account: Account, name: string) => Pick<Account, 'made'>} */
const make = ({ made }, name) => ({ made: [...made, name].sort() });

/**
 * What each call changes, and its answer if it has one.
 * @type {Record<string, (account: Account, args: Call['args']) => [Partial<Account>, string?]>}
 */
const MEANINGS = {
  createAccount: (account, { email, cardId }) => [account.email ? {} : { email, cardId }],
  setCard: (_, { cardId }) => [{ cardId }],
  setEmail: (_, { email }) => [{ email }],
  grantCredit: (account, { id, cents }) => [account.made.includes(`grant ${id}`) ? {} : { ...make(account, `grant ${id}`), givenCents: account.givenCents + cents }],
  subscribe: (account, { accountId, planId }) => [account.period ? {} : { planId, period: 1, status: 'active', ...bill(account, `${accountId}.p1`, PRICES[planId]) }],
  getSubscription: (account) => [{}, describe(account)],
  cancel: () => [{ status: 'cancelled' }],
  renew(account, { accountId, period }) {
    if (account.period >= period) return [{}, 'renewed'];
    if (account.status !== 'active') return [{}, 'cancelled'];
    return [{ period, ...bill(account, `${accountId}.p${period}`, PRICES[account.planId]) }, 'renewed'];
  },
  changePlan(account, { id, accountId, planId, daysLeft }) {
    if (account.made.includes(`change ${id}`)) return [{}, 'changed'];
    if (account.status !== 'active') return [{}, 'cancelled'];
    const cents = Math.trunc(((PRICES[planId] - PRICES[account.planId]) * daysLeft) / 30);
    const cost = cents > 0 ? bill(account, `${accountId}.c${id}`, cents) : { givenCents: account.givenCents - cents };
    return [{ planId, ...make(account, `change ${id}`), ...cost }, 'changed'];
  },
};

/** @param {Call} call */
const isOrdered = ({ method }) => method in MEANINGS;

/** @type {(account?: Partial<Account>) => Orders} */
const ordersFrom = (account) => ({ open: {}, possible: [{ account: { ...NO_ACCOUNT, ...account }, answers: {} }] });

/** @type {(orders: Orders, name: string, call: Call) => Orders} */
const begin = ({ open, possible }, name, { method, args }) => ({ open: including(open, name, { method, args }), possible });

/**
 * Every order that follows when more of the open calls take effect, up to the one that is named.
 * @param {Orders} orders
 * @param {string} [last]
 */
function extend({ open, possible }, last = '') {
  /** @type {(order: Order) => Order[]} */
  function from(order) {
    const waiting = last in order.answers ? [] : Object.keys(open).filter((name) => !(name in order.answers));
    return [order, ...waiting.flatMap((name) => {
      const [change, answer = ''] = MEANINGS[open[name].method](order.account, open[name].args);
      return from({ account: { ...order.account, ...change }, answers: including(order.answers, name, answer) });
    })];
  }
  return possible.flatMap(from);
}

/** @type {(orders: Order[]) => Order[]} */
function distinct(orders) {
  if (orders.length < 2) return orders;
  const byText = new Map(orders.map((order) => [JSON.stringify(order), order]));
  return [...byText.keys()].sort().map((text) => /** @type {Order} */ (byText.get(text)));
}

/** @type {<Value>(record: Record<string, Value>, key: string) => Record<string, Value>} */
const without = (record, key) => Object.fromEntries(Object.entries(record).filter(([other]) => other !== key));

/**
 * Keeps the orders in which an open call has had this result. There are none if it cannot be explained.
 * @type {(orders: Orders, name: string, result: unknown) => Orders}
 */
function end(orders, name, result) {
  const answer = orders.open[name].method === 'getSubscription' ? describe(result) : result;
  const fitting = extend(orders, name).filter(({ answers }) => answers[name] === '' || (name in answers && answers[name] === answer));
  return { open: without(orders.open, name), possible: distinct(fitting.map(({ account, answers }) => ({ account, answers: without(answers, name) }))) };
}

module.exports = { begin, describe, distinct, end, extend, isOrdered, ordersFrom };

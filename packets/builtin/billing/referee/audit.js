// What must hold "in the end", judged from what the API shows after three undisturbed passes.
const { textOf } = require('killpoint');
const { judgeMail } = require('./mail.js');
const { describe, distinct, extend } = require('./order.js');
const { recordsOf } = require('./provider.js');
const { CARDS, including, sum } = require('./world.js');

/**
 * @typedef {import('./world.js').World} World
 * @typedef {ReturnType<typeof recordsOf>} Records
 * @typedef {ReturnType<typeof invoiceOf>} Invoice
 * @typedef {ReturnType<typeof booksOf>} Books
 */

/** @param {unknown} value */
const centsOf = (value) => (typeof value === 'number' ? value : NaN);

/**
 * An invoice as the API shows it, beside what the provider has on it.
 * @param {any} shown
 * @param {Records} records
 */
function invoiceOf(shown, { charges, declines, refunds }) {
  const id = textOf(shown?.id);
  const amounts = (/** @type {Records['charges']} */ list) => list.filter(({ reference }) => reference === id).map(({ cents }) => cents);
  return {
    id,
    status: textOf(shown?.status),
    totalCents: centsOf(shown?.totalCents),
    creditCents: centsOf(shown?.creditCents),
    refundedCents: centsOf(shown?.refundedCents),
    chargedCents: sum(amounts(charges)),
    declines: amounts(declines).length,
    refunds: amounts(refunds),
  };
}

/**
 * @param {World} world
 * @param {string} accountId
 * @param {any} shown
 * @param {Records} records
 */
function booksOf(world, accountId, shown, records) {
  const { account, subscription, invoices } = Object(shown);
  const listed = Array.isArray(invoices) ? invoices.map((invoice) => invoiceOf(invoice, records)) : [];
  return {
    accountId,
    email: textOf(account?.email),
    cardId: textOf(account?.cardId),
    creditCents: centsOf(account?.creditCents),
    suspended: account?.suspended,
    subscription: describe(subscription),
    status: textOf(subscription?.status),
    // A draft is not a bill, and nor is one that the service has withdrawn because its period never began.
    invoices: listed.filter(({ id, status }) => status !== 'draft' && (status !== 'void' || world.scenario.voidable.includes(id))),
  };
}

/** @param {[string, number][]} totals */
const describeBills = (totals) => totals.map(([id, cents]) => `${id} of ${cents}`).sort().join(', ') || 'nothing';

/** @param {unknown[]} values */
const either = (values) => [...new Set(values)].join('; or ');

/**
 * Guarantees 1 to 3, and the sum in 5: the books must follow from one order of the calls.
 * @type {(world: World, books: Books) => void}
 */
function judgeOrder(world, { accountId, email, cardId, subscription, invoices, creditCents }) {
  const orders = world.state.orders[accountId];
  if (!orders) return;
  let possible = extend(orders);
  /** @type {<Value>(seen: Value, of: (account: import('./order.js').Account) => Value, fail: (allowed: Value[]) => void) => void} */
  function narrow(seen, of, fail) {
    const allowed = possible.map(({ account }) => of(account));
    if (allowed.length > 0 && !allowed.includes(seen)) fail(allowed);
    possible = possible.filter((_, i) => allowed[i] === seen);
  }

  const settings = `${email}, ${cardId}, ${subscription}`;
  narrow(settings, (account) => `${account.email}, ${account.cardId}, ${describe(account)}`, (allowed) => {
    world.fail('subscriptions', `${accountId} ends with ${settings}. The calls allow ${either(allowed)}`);
  });
  const billed = describeBills(invoices.map(({ id, totalCents }) => [id, totalCents]));
  narrow(billed, (account) => describeBills(Object.entries(account.billed)), (allowed) => {
    world.fail('subscriptions', `${accountId} is billed ${billed}. The calls allow ${either(allowed)}`, { finding: 'wrong-bill' });
  });
  const spent = sum(invoices.filter(({ status }) => status !== 'void').map((invoice) => invoice.creditCents));
  narrow(creditCents + spent, (account) => account.givenCents, (allowed) => {
    const finding = creditCents + spent > Math.max(...allowed) ? 'credit-made-up' : 'credit-lost';
    world.fail('credit', `${accountId} has ${creditCents} of credit and its invoices have ${spent}, but it was given ${either(allowed)}`, { finding });
  });
  world.state.orders[accountId] = possible.length > 0 ? { open: orders.open, possible: distinct(possible) } : null;
}

/**
 * Guarantee 5 at any time.
 * @type {(world: World, accountId: string, creditCents: unknown) => void}
 */
function judgeBalance(world, accountId, creditCents) {
  if (centsOf(creditCents) < 0) world.fail('credit', `the credit of ${accountId} is ${creditCents}`, { finding: 'credit-made-up' });
}

/**
 * Guarantee 4 at any time.
 * @type {(world: World, invoice: any) => void}
 */
function judgeCreditKept(world, invoice) {
  const [id, cents] = [`invoice ${textOf(invoice?.id)}`, centsOf(invoice?.creditCents)];
  if (invoice?.status === 'draft') return;
  const before = world.state.creditOf[id] ?? cents;
  if (before !== cents) world.fail('credit', `the credit on ${id} was ${before} when it was issued, and is now ${cents}`);
  world.state.creditOf = including(world.state.creditOf, id, cents);
}

/** @type {(world: World, books: Books) => void} */
function judgeCredit(world, { accountId, creditCents, invoices }) {
  judgeBalance(world, accountId, creditCents);
  for (const invoice of invoices) {
    judgeCreditKept(world, invoice);
    if (invoice.creditCents < 0 || invoice.creditCents > invoice.totalCents) world.fail('credit', `${invoice.id} is for ${invoice.totalCents}, and takes ${invoice.creditCents} of credit`);
  }
  const fresh = invoices.filter(({ id }) => !world.scenario.issued.includes(id));
  const taken = sum(fresh.map((invoice) => invoice.creditCents));
  const usable = Math.min(world.scenario.spareCents, sum(fresh.map(({ totalCents }) => totalCents)));
  if (taken < usable) world.fail('credit', `the new invoices of ${accountId} take ${taken} of credit, and could use ${usable}`);
}

/** @type {(world: World, books: Books) => void} */
function judgePayments(world, { accountId, cardId, suspended, invoices }) {
  for (const { id, status, totalCents, creditCents, chargedCents } of invoices) {
    if (chargedCents !== (status === 'paid' ? totalCents - creditCents : 0)) {
      const summary = `${id} is ${status}, for ${totalCents} less ${creditCents} of credit, and the card was charged ${chargedCents}`;
      world.fail('payments', summary, status === 'paid' ? {} : { weight: 1, finding: status === 'void' ? 'void-and-charged' : 'charged-not-paid' });
    }
    const settled = status === 'paid' || status === 'void' || (status === 'overdue' && CARDS.get(cardId) !== 'succeeded');
    if (!settled) world.fail('payments', `${id} stays ${status}, with the card ${cardId}`);
    const told = world.table('answers').get(`void ${id}`)?.value ?? status;
    if (told !== status) world.fail('payments', `voidInvoice said that ${id} is ${told}, and it ends as ${status}`);
  }
  const overdue = invoices.some(({ status }) => status === 'overdue');
  if (suspended !== overdue) {
    world.fail('payments', `${accountId} has ${overdue ? 'an' : 'no'} overdue invoice, and suspended is ${textOf(suspended)}`, { finding: 'wrong-suspension' });
  }
}

/** @type {(world: World, books: Books) => void} */
function judgeRefunds(world, { invoices }) {
  for (const { id, chargedCents, refundedCents, refunds } of invoices) {
    if (refundedCents !== sum(refunds)) world.fail('refunds', `${id} shows ${refundedCents} as refunded, and the provider has refunded ${sum(refunds)}`);
    for (const { value: { cents, answer } } of world.table('answers').list(`refund ${id} `)) {
      if (answer !== 'refused') continue;
      if (refunds.includes(cents)) world.fail('refunds', `the refund of ${cents} on ${id} was refused, and the provider has made it`);
      else if (sum(refunds) + cents <= chargedCents) world.fail('refunds', `the refund of ${cents} on ${id} was refused, though ${chargedCents - sum(refunds)} is left of the charge`);
    }
  }
}

/** @type {(world: World, accountIds: string[], shown: unknown) => void} */
function judgeBooks(world, accountIds, shown) {
  const records = recordsOf(world);
  const accounts = accountIds.map((accountId, i) => booksOf(world, accountId, Object(shown)[i], records));
  for (const books of accounts) {
    for (const judge of [judgeOrder, judgeCredit, judgePayments, judgeRefunds]) judge(world, books);
  }
  const stray = records.charges.find(({ reference }) => !accounts.some(({ invoices }) => invoices.some(({ id }) => id === reference)));
  if (stray) world.fail('payments', `a card was charged for ${stray.reference}, which is no issued invoice`);
  judgeMail(world, accounts);
}

module.exports = { judgeBalance, judgeBooks, judgeCreditKept };

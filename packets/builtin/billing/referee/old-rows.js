// The starting points: rows as the starter writes them, with the charges and mails that went with them.
const { epoch } = require('killpoint');
const { mailer } = require('./mail.js');
const { ordersFrom } = require('./order.js');
const { paymentId, payments } = require('./provider.js');
const { DAY_MS, PRICES } = require('./world.js');

/**
 * @typedef {import('./world.js').World} World
 *
 * @typedef {object} Start The account `acme`, on the plan `basic` in period 1.
 * @property {Record<string, any>} [first] How the row of its first invoice differs from a new draft. Without it there are only the plans.
 * @property {Record<string, any>} [account] How the account's row differs from a new one.
 * @property {Record<string, any>} [subscription] Likewise.
 * @property {string} [draftedOn] The plan at whose price period 2 has been drafted.
 * @property {string} [chargedOn] The card that the first attempt was sent to.
 * @property {number} [refundedCents] What the provider has made of the refund `r1`.
 * @property {Record<string, string>} [mailed] The template of each mail that has gone, by its key.
 * @property {number} [givenCents] All the credit that it was ever given, if more than what is free to spend.
 */

const [ACCOUNT, EMAIL, P1, P2] = ['acme', 'ap@acme.test', 'acme.p1', 'acme.p2'];
const [ROW, FIRST_ATTEMPT] = [`invoice/${P1}`, `${P1}/1`];

/** @param {string} planId */
const nameOf = (planId) => planId[0].toUpperCase() + planId.slice(1);

/** @type {(period: number, planId: string) => Record<string, any>} */
const draft = (period, planId) => ({
  id: `${ACCOUNT}.p${period}`, accountId: ACCOUNT, period, description: `${nameOf(planId)}, period ${period}`, totalCents: PRICES[planId], status: 'draft',
  creditCents: 0, attempts: 0, attempt: null, dunning: null, chargeId: null, refunds: [], seq: 0, outbox: [],
});

/** @type {(world: World, start: Start) => void} */
function seed(world, { first, account, subscription, draftedOn, chargedOn, refundedCents, mailed = {}, givenCents }) {
  const put = (/** @type {string} */ key, /** @type {unknown} */ value) => world.table().put(key, JSON.stringify(value));
  for (const [id, cents] of Object.entries(PRICES)) put(`plan/${id}`, { id, name: nameOf(id), cents });
  if (!first) return;

  const holder = { id: ACCOUNT, email: EMAIL, cardId: 'visa', creditCents: 0, holds: {}, grants: [], overdue: [], inbox: {}, ...account };
  const plan = { id: ACCOUNT, accountId: ACCOUNT, planId: 'basic', period: 1, status: 'active', changes: [], seq: 1, outbox: [], ...subscription };
  const invoice = { ...draft(1, 'basic'), ...first };
  put(`account/${ACCOUNT}`, holder);
  put(`subscription/${ACCOUNT}`, plan);
  put(ROW, invoice);
  if (draftedOn) put(`invoice/${P2}`, draft(2, draftedOn));

  if (chargedOn) payments.charge(world, { key: FIRST_ATTEMPT, cardId: chargedOn, cents: invoice.totalCents - invoice.creditCents, reference: P1 });
  if (refundedCents) payments.refund(world, { key: `${P1}/refund/r1`, chargeId: invoice.chargeId, cents: refundedCents, reference: P1 });
  for (const [key, template] of Object.entries(mailed)) mailer.send(world, { key, template, to: EMAIL, data: { invoiceId: P1 } });
  world.say('');

  if (invoice.status !== 'draft') world.state.creditOf[`invoice ${P1}`] = invoice.creditCents;
  world.state.orders[ACCOUNT] = ordersFrom({
    email: EMAIL, cardId: holder.cardId, planId: plan.planId, period: plan.period, status: plan.status,
    billed: { [P1]: PRICES.basic, ...(plan.period === 2 && { [P2]: PRICES[draftedOn ?? 'basic'] }) },
    givenCents: givenCents ?? holder.creditCents + invoice.creditCents,
    made: [...plan.changes.map((id) => `change ${id}`), ...holder.grants.map((id) => `grant ${id}`)],
  });
}

const RETRY_AT = epoch + 3 * DAY_MS;
const DECLINED = { cardId: 'empty', overdue: [P1], inbox: { [ROW]: 1 } };
const PAID = { status: 'paid', attempts: 1, chargeId: paymentId(FIRST_ATTEMPT), seq: 1 };
const VOID = { status: 'void', creditCents: 300, attempts: 1, seq: 4 };
const EVENTS = {
  paid: { seq: 1, type: 'invoice.paid', data: { invoiceId: P1, description: 'Basic, period 1', totalCents: 1000, creditCents: 0 } },
  failed: { seq: 2, type: 'payment.failed', data: { invoiceId: P1, reason: 'card_declined', retryAt: RETRY_AT } },
  credit: { seq: 3, type: 'credit.due', data: { cents: 300 } },
  standing: { seq: 4, type: 'standing.changed', data: { invoiceId: P1, overdue: false }, topic: 'standing' },
};
const paid = { first: PAID, chargedOn: 'visa', mailed: { [`${ROW}#1`]: 'receipt' } };
const attempted = { first: { status: 'open', attempts: 1, attempt: { key: FIRST_ATTEMPT, cents: 1000 } } };
const refunding = { ...paid, first: { ...PAID, refunds: [{ id: 'r1', cents: 600, status: 'pending' }] } };

/** @satisfies {Record<string, Start>} */
const starts = {
  nothing: {},
  paid,
  open: { first: { status: 'open' } },
  openOnBadCard: { first: { status: 'open', creditCents: 300 }, account: { cardId: 'empty' } },
  overdue: {
    first: { status: 'overdue', attempts: 1, dunning: { failures: 1, cardId: 'empty', retryAt: RETRY_AT }, seq: 2 },
    account: DECLINED, chargedOn: 'empty', mailed: { [`${ROW}#2`]: 'payment_failed' },
  },

  // Work that the old code left half done.
  holdOnDraft: { first: {}, account: { holds: { [P1]: 300 } }, givenCents: 300 },
  holdOnIssued: { first: { status: 'open', creditCents: 300 }, account: { holds: { [P1]: 300 } } },
  drafted: { ...paid, draftedOn: 'basic' },
  renewed: { ...paid, draftedOn: 'basic', subscription: { period: 2 } },
  // Drafted on the dearer plan, which the customer took and left with no days to go.
  draftedTooHigh: { ...paid, draftedOn: 'pro', account: { creditCents: 2500 }, subscription: { changes: ['took', 'left'] } },
  attempted,
  chargedOnOldCard: { ...attempted, account: { cardId: 'amex' }, chargedOn: 'visa' },
  receiptNotTicked: { ...paid, first: { ...PAID, outbox: [EVENTS.paid] } },
  refunding,
  refundNotRecorded: { ...refunding, refundedCents: 600 },
  cancelled: {
    ...paid,
    account: { creditCents: 250, grants: ['g1'] },
    subscription: { status: 'cancelled', seq: 2, outbox: [{ seq: 2, type: 'subscription.cancelled', data: { lastPeriod: 1 } }] },
  },
  // The newest event has taken the place of the one that it superseded.
  writtenOff: { first: { ...VOID, outbox: [EVENTS.standing, EVENTS.failed, EVENTS.credit] }, account: DECLINED, chargedOn: 'empty' },
  // The credit has reached the account, and the outbox has not been told.
  halfWrittenOff: {
    first: { ...VOID, outbox: [EVENTS.credit, EVENTS.standing] }, account: { ...DECLINED, creditCents: 300, inbox: { [ROW]: 3 } },
    chargedOn: 'empty', mailed: { [`${ROW}#2`]: 'payment_failed' }, givenCents: 300,
  },
};

module.exports = { ACCOUNT, EMAIL, P1, P2, seed, starts };

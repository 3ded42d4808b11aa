// What one process does with nothing in its way. These try inputs, where the races try schedules.
const { inputs } = require('killpoint');
const { acme, call, callsOn, jobs, refund, writeOff } = require('./calls.js');
const { ACCOUNT: accountId, P1, P2, starts } = require('./old-rows.js');
const { DAY_MS, HOUR_MS } = require('./world.js');

/**
 * @typedef {import('./world.js').Step} Step
 * @typedef {{ name: string, about: import('./world.js').Group, start: import('./old-rows.js').Start, steps: Step[] }} Plain
 */

/** @type {(step: Step, result: unknown) => Step} */
const giving = (step, gives) => ({ ...step, gives });

/** @type {(code: string, steps: Step[]) => Step[]} */
const rejecting = (rejects, steps) => steps.map((step) => ({ ...step, rejects }));

/** @type {(step: Step, args: Step['args']) => Step} */
const but = (step, args) => call(step.method, { ...step.args, ...args });

/**
 * A pass some days and minutes after the last. The first is at noon, so that 3 days may be 72 hours or end at midnight, as the starter's do.
 * @type {(days: number, declines: number) => Step}
 */
const passAfter = (days, declines) => ({ ...jobs, afterMs: days * DAY_MS + HOUR_MS / 6, declines });

const definePlan = call('definePlan', { planId: 'lite', name: 'Lite', cents: 500 });
const preview = call('previewPlanChange', { accountId, planId: 'pro', daysLeft: 10 });
const setEmail = call('setEmail', { accountId, email: 'bills@acme.test' });
const other = callsOn(`${accountId}2`);
const otherP1 = `${accountId}2.p1`;
const periods = Array.from({ length: inputs.backlog }, (_, i) => i + 2);

/** @type {Plain[]} */
const plain = [
  {
    about: 'subscriptions', name: "a customer's life", start: starts.nothing,
    steps: [
      acme.create(), setEmail, acme.create('amex'), acme.subscribe(), acme.subscribe('max'), acme.change('up', 'pro', 10), acme.renew(2), acme.change('up', 'pro', 10), jobs,
      giving(acme.invoices, [['acme.cup', 666], [P1, 1000], [P2, 3000]].map(([id, totalCents]) => ({ id, accountId, totalCents, status: 'paid' }))),
      acme.change('down', 'basic', 1), acme.cancel, acme.renew(2), acme.renew(3), acme.change('late', 'max'), acme.change('up', 'pro', 10), acme.subscribe('pro'), acme.cancel,
    ],
  },
  {
    about: 'subscriptions', name: 'a backlog of periods', start: starts.paid,
    steps: [...periods.map(acme.renew), jobs, giving(acme.invoices, [1, ...periods].map(() => ({ status: 'paid' })))],
  },
  {
    about: 'subscriptions', name: 'two accounts with like ids', start: starts.nothing,
    steps: [
      acme.create(), other.create('empty'), acme.grant('g1', 300), other.grant('g1', 450), acme.subscribe(), other.subscribe('pro'),
      acme.change('x', 'max'), other.change('x', 'max'), jobs, other.card('amex'), jobs, refund('r1', 400), refund('r1', 500, otherP1),
      other.card('empty'), other.renew(2), acme.cancel, other.cancel,
    ],
  },
  { about: 'subscriptions', name: 'old rows: a period begun and not issued', start: starts.renewed, steps: [acme.change('up', 'pro'), acme.renew(2)] },
  {
    about: 'credit', name: 'grants and a downgrade are spent', start: starts.nothing,
    steps: [
      acme.create(), acme.grant('g1', 300), acme.grant('g1', 300), acme.subscribe('max'), jobs, acme.change('g1', 'basic', 9), acme.renew(2), jobs,
      giving(acme.invoices, [{ creditCents: 300 }, { creditCents: 1000 }]), giving(acme.account, { creditCents: 500 }),
    ],
  },
  {
    about: 'payments', name: 'the retry schedule', start: starts.openOnBadCard,
    steps: [
      passAfter(0.5, 1), passAfter(2, 1), passAfter(1, 2), passAfter(4, 2), passAfter(1, 3), passAfter(6, 3), passAfter(1, 4), passAfter(6, 4), passAfter(1, 5),
      acme.card('visa'), jobs, giving(acme.invoices, [{ status: 'paid' }]),
    ],
  },
  { about: 'payments', name: 'an unknown card', start: { ...starts.open, account: { cardId: 'mistyped' } }, steps: [] },
  { about: 'payments', name: 'a write-off before any attempt', start: starts.open, steps: [giving(writeOff, 'void')] },
  {
    about: 'payments', name: 'one of two overdue invoices is written off', start: starts.overdue,
    steps: [acme.renew(2), jobs, giving(writeOff, 'void')],
  },
  {
    about: 'refunds', name: 'refunds up to the charge', start: { first: { status: 'open', creditCents: 300 } },
    steps: [jobs, refund('r1', 400), refund('r2', 301), refund('r3', 300), refund('r1', 400), refund('r2', 301), giving(writeOff, 'paid')],
  },
  { about: 'refunds', name: 'old rows: a refund not sent', start: starts.refunding, steps: [refund('r2', 700)] },
  { about: 'refunds', name: 'old rows: a refund not recorded', start: starts.refundNotRecorded, steps: [] },
  { about: 'mail', name: 'old rows: a receipt sent and still in the outbox', start: starts.receiptNotTicked, steps: [] },
  { about: 'mail', name: 'old rows: a cancellation not mailed, and a repeated grant', start: starts.cancelled, steps: [acme.grant('g1', 250), acme.cancel] },
  {
    about: 'api', name: 'plans, and calls that are not valid', start: { ...starts.open, draftedOn: 'basic' },
    steps: [
      ...rejecting('INVALID_ARGUMENT', [
        but(definePlan, { cents: 0 }), but(definePlan, { name: '' }), but(definePlan, { planId: 'a/b' }),
        but(other.create(), { accountId: 'a.b' }), but(other.create(), { email: 'nobody' }), but(setEmail, { email: '' }), acme.card('c'.repeat(65)),
        acme.grant('', 100), acme.grant('g1', -100), acme.grant('g1', 0.5), but(acme.grant('g1', 1), { cents: '100' }),
        acme.renew(1), acme.renew(2.5), acme.change('a.b', 'pro'), acme.change('up', 'pro', 31), acme.change('up', 'pro', -1), but(preview, { daysLeft: 31 }),
        refund('r1', 0), refund('a/b', 100),
      ]),
      ...rejecting('NOT_FOUND', [
        other.account, other.card('visa'), other.grant('g1', 100), other.subscribe(), other.subscription, other.renew(2), other.cancel,
        acme.change('up', 'gold'), but(writeOff, { invoiceId: otherP1 }), refund('r1', 100, otherP1), call('getInvoice', { invoiceId: otherP1 }),
      ]),
      ...rejecting('PLAN_EXISTS', [but(definePlan, { planId: 'pro' })]),
      ...rejecting('PERIOD_SKIPPED', [acme.renew(3)]),
      ...rejecting('any', [refund('r1', 100), but(writeOff, { invoiceId: P2 })]),
      definePlan, definePlan, giving(call('listPlans'), [definePlan.args, { planId: 'basic' }, { planId: 'pro' }, { planId: 'max' }]),
      giving(preview, { chargeCents: 666, creditCents: 0 }), acme.change('c'.repeat(64), 'pro', 30), acme.grant('g1', 1),
    ],
  },
];

module.exports = { plain };

// What one or two processes do at once, among kills, stalls and timeouts.
const { acme, invoice, jobs, refund, writeOff } = require('./calls.js');
const { starts } = require('./old-rows.js');

/**
 * @typedef {object} Race
 * @property {string} name
 * @property {import('./world.js').Group} about
 * @property {import('./old-rows.js').Start} start
 * @property {import('./world.js').Call[][]} racers
 * @property {boolean} [variant] It differs little from another race, so it gets no second scenario with stalls.
 * @property {number} [maxDeclines] How many declined attempts the schedule allows during the race.
 */

const { paid, open, openOnBadCard } = starts;
/** @param {number} creditCents */
const draftWith = (creditCents) => ({ first: {}, account: { creditCents } });

/** @type {Race[]} */
const races = [
  { about: 'subscriptions', name: 'a plan change during renewal', start: paid, racers: [[acme.renew(2)], [acme.change('up', 'pro'), acme.subscription, acme.renew(2)]] },
  { about: 'subscriptions', name: 'a cancellation during renewal', start: paid, racers: [[acme.renew(2)], [acme.cancel, jobs]] },
  { about: 'subscriptions', name: 'two plan changes', start: paid, racers: [[acme.change('up', 'max')], [acme.change('mid', 'pro', 12)]] },
  { about: 'subscriptions', name: 'old rows: a draft for a period not begun', start: starts.drafted, racers: [[jobs, acme.change('up', 'pro'), acme.renew(2)]] },
  { about: 'subscriptions', name: 'old rows: a draft, and a worker during its renewal', start: starts.drafted, racers: [[jobs], [acme.change('up', 'pro', 0), acme.renew(2)]] },

  { about: 'credit', name: 'two workers issue with credit', start: draftWith(2500), racers: [[jobs], [jobs]] },
  { about: 'credit', name: 'credit arrives during issue', start: draftWith(300), racers: [[jobs, acme.account], [jobs, invoice, acme.grant('g1', 450)]], variant: true },
  { about: 'credit', name: 'the first credit arrives during issue', start: draftWith(0), racers: [[jobs], [jobs, acme.grant('g1', 450)]] },
  // The upgrade's invoice comes first in order of id, so the two workers begin on different invoices.
  { about: 'credit', name: 'two invoices want the same credit', start: draftWith(1500), racers: [[jobs], [acme.change('up', 'pro'), jobs]] },
  { about: 'credit', name: 'a downgrade and a grant', start: paid, racers: [[acme.grant('g1', 450), acme.change('up', 'pro', 0), acme.change('down', 'basic'), jobs]] },
  { about: 'credit', name: 'old rows: a hold on a draft', start: starts.holdOnDraft, racers: [[jobs]] },
  { about: 'credit', name: 'old rows: a hold on an issued invoice', start: starts.holdOnIssued, racers: [[jobs]] },
  { about: 'credit', name: 'old rows: a draft priced too high, and credit', start: starts.draftedTooHigh, racers: [[jobs], [acme.renew(2), jobs]] },
  { about: 'credit', name: 'old rows: an undelivered write-off', start: starts.writtenOff, racers: [[jobs]] },
  { about: 'credit', name: 'old rows: a half-delivered write-off', start: starts.halfWrittenOff, racers: [[jobs]] },

  { about: 'payments', name: 'a new card during collection', start: open, racers: [[jobs], [acme.card('amex'), jobs]] },
  { about: 'payments', name: 'an unknown card during collection', start: open, racers: [[jobs], [acme.card('mistyped'), jobs]], variant: true },
  { about: 'payments', name: 'a write-off during collection', start: open, racers: [[jobs], [writeOff]] },
  { about: 'payments', name: 'two workers and a bad card', start: openOnBadCard, racers: [[jobs], [jobs]], maxDeclines: 1 },
  { about: 'payments', name: 'a decline, then a good card', start: openOnBadCard, racers: [[jobs], [acme.card('visa'), jobs]] },
  { about: 'payments', name: 'a decline, then a write-off', start: openOnBadCard, racers: [[jobs], [writeOff]] },
  { about: 'payments', name: 'old rows: an overdue invoice', start: starts.overdue, racers: [[acme.card('visa'), jobs]] },
  { about: 'payments', name: 'old rows: an attempt never sent', start: starts.attempted, racers: [[jobs]] },
  { about: 'payments', name: 'old rows: an attempt charged to the previous card', start: starts.chargedOnOldCard, racers: [[jobs]] },
  { about: 'payments', name: 'old rows: an attempt, and an unknown card', start: starts.attempted, racers: [[jobs], [acme.card('mistyped'), jobs]] },
  { about: 'payments', name: 'old rows: an attempt, and a write-off', start: starts.chargedOnOldCard, racers: [[writeOff]] },

  { about: 'refunds', name: 'a refund', start: paid, racers: [[refund('r1', 400)]] },
  { about: 'refunds', name: 'two refunds', start: paid, racers: [[refund('r1', 600)], [refund('r2', 700), refund('r1', 600)]] },
  { about: 'refunds', name: 'a refund during the jobs', start: paid, racers: [[refund('r1', 600)], [jobs]] },
];

module.exports = { races };

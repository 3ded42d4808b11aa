// What the referee remembers, and the facts that all its parts share.

/**
 * @typedef {'subscriptions' | 'credit' | 'payments' | 'refunds' | 'mail' | 'api'} Group
 *
 * @typedef {object} Call A call of the API, or the driver's `audit`.
 * @property {string} method
 * @property {Record<string, any>} args
 * @property {number} [afterMs] How much time passes before it.
 *
 * @typedef {object} Expectation What a call in a scenario with no departures must bring.
 * @property {unknown} [gives] Its result. An object may have more fields than those given.
 * @property {string} [rejects] The code of its rejection, or `any`.
 * @property {number} [declines] How many charges have been declined once it has answered.
 *
 * @typedef {Call & Expectation} Step
 *
 * @typedef {object} Extra
 * @property {Group} about What it costs if the calls cannot even be completed.
 * @property {Step[]} steps What the process that is alone does.
 * @property {string[]} voidable The invoices that somebody has tried to void.
 * @property {string[]} issued The invoices that were issued before the scenario began.
 * @property {number} spareCents The credit that was there for the others from the start.
 * @property {boolean} [late] The second racer begins a moment after the first.
 *
 * @typedef {object} State
 * @property {Record<string, import('./order.js').Orders | null>} orders By account; null once no order explains its calls.
 * @property {Record<string, number>} creditOf Each issued invoice's `creditCents`, as it was first seen.
 * @property {string[]} declinedBefore The invoice of each charge that was declined before the audit's passes.
 * @property {number} raceEndsAt 0 while no race is on.
 * @property {boolean} audited
 *
 * @typedef {import('killpoint').World<State, Extra>} World
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 */

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** @type {Record<string, number>} */
const PRICES = { basic: 1000, pro: 3000, max: 6000 };
/** The cards that the provider knows, with the status of their charges. */
const CARDS = new Map([['visa', 'succeeded'], ['amex', 'succeeded'], ['empty', 'declined']]);

/** @returns {State} */
const initialState = () => ({ orders: {}, creditOf: {}, declinedBefore: [], raceEndsAt: 0, audited: false });

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/**
 * A copy with one more entry, and its keys in order, so that equal states look alike.
 * @type {<Value>(record: Record<string, Value>, key: string, value: Value) => Record<string, Value>}
 */
const including = (record, key, value) => Object.fromEntries(Object.entries({ ...record, [key]: value }).sort(([a], [b]) => (a < b ? -1 : 1)));

module.exports = { CARDS, DAY_MS, HOUR_MS, PRICES, including, initialState, sum };

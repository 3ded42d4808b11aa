// Short names for the calls that scenarios make.
const { ACCOUNT, P1 } = require('./old-rows.js');

/** @typedef {import('./world.js').Call} Call */

/** @type {(method: string, args?: Call['args']) => Call} */
const call = (method, args = {}) => ({ method, args });

/** @param {string} accountId */
const callsOn = (accountId) => ({
  create: (cardId = 'visa') => call('createAccount', { accountId, email: `ap@${accountId}.test`, cardId }),
  subscribe: (planId = 'basic') => call('subscribe', { accountId, planId }),
  card: (/** @type {string} */ cardId) => call('setCard', { accountId, cardId }),
  grant: (/** @type {string} */ id, /** @type {number} */ cents) => call('grantCredit', { id, accountId, cents }),
  renew: (/** @type {number} */ period) => call('renew', { accountId, period }),
  change: (/** @type {string} */ id, /** @type {string} */ planId, daysLeft = 15) => call('changePlan', { id, accountId, planId, daysLeft }),
  cancel: call('cancel', { accountId }),
  account: call('getAccount', { accountId }),
  subscription: call('getSubscription', { accountId }),
  invoices: call('listInvoices', { accountId }),
});

/** @type {(id: string, cents: number, invoiceId?: string) => Call} */
const refund = (id, cents, invoiceId = P1) => call('refund', { id, invoiceId, cents });

module.exports = {
  acme: callsOn(ACCOUNT),
  call,
  callsOn,
  invoice: call('getInvoice', { invoiceId: P1 }),
  jobs: call('runJobs'),
  refund,
  writeOff: call('voidInvoice', { invoiceId: P1 }),
};

import { checkId, checkText } from './errors.js';
import { emptyOutbox } from './outbox.js';
import { keys } from './store.js';

// An invoice goes from draft to open, to overdue if an attempt to charge it
// fails, and ends as paid or void.

export const isUnpaid = ({ status }) => status === 'open' || status === 'overdue';

/** The part of an invoice that falls to the card. */
export const cardCents = ({ totalCents, creditCents }) => totalCents - creditCents;

export const sumCents = (entries) => entries.reduce((total, { cents }) => total + cents, 0);

// An invoice's id follows from what it bills, so that billing it again meets the same row.

export const periodBill = (accountId, period, plan) => ({
  invoiceId: `${accountId}.p${period}`,
  period,
  description: `${plan.name}, period ${period}`,
  totalCents: plan.cents,
});

export const changeBill = ({ accountId, period }, changeId, quote) => ({
  invoiceId: `${accountId}.c${changeId}`,
  period,
  description: quote.description,
  totalCents: quote.chargeCents,
});

const newInvoice = (accountId, { invoiceId, period, description, totalCents }) => ({
  id: invoiceId,
  accountId,
  period,
  description,
  totalCents,
  status: 'draft',
  creditCents: 0,
  attempts: 0, // how many attempts to charge have been started
  attempt: null, // the one whose outcome is not recorded yet
  dunning: null,
  chargeId: null,
  refunds: [],
  ...emptyOutbox(),
});

const view = (invoice) => ({
  id: invoice.id,
  accountId: invoice.accountId,
  period: invoice.period,
  description: invoice.description,
  status: invoice.status,
  totalCents: invoice.totalCents,
  creditCents: invoice.creditCents,
  refundedCents: sumCents(invoice.refunds.filter(({ status }) => status === 'done')),
});

export function createInvoices({ store }) {
  /** Makes sure that the bill has an invoice. */
  async function draft(accountId, bill) {
    await store.insert(keys.invoice(bill.invoiceId), newInvoice(accountId, bill));
  }

  function onInvoiceDue({ accountId, data }) {
    return draft(accountId, data);
  }

  async function getInvoice({ invoiceId }) {
    checkText('invoiceId', invoiceId);
    return view(await store.load(keys.invoice(invoiceId)));
  }

  async function listInvoices({ accountId }) {
    checkId('accountId', accountId);
    return (await store.loadAll(keys.invoice(`${accountId}.`))).map(view);
  }

  return { onInvoiceDue, getInvoice, listInvoices };
}

import { BillingError, checkId, checkInteger, checkText } from './errors.js';
import { cardCents, sumCents } from './invoices.js';
import { emit } from './outbox.js';
import { keys } from './store.js';

const isPending = ({ status }) => status === 'pending';

/**
 * A refund is reserved on its invoice before the provider is asked, so that
 * refunds never add up to more than the charge. A reserved refund is always
 * carried out, by its caller or by the jobs.
 */
export function createRefunds({ store, gateway }) {
  /** Resolves to the invoice, which has the refund among its own if there was room for it. */
  function reserve(invoiceId, id, cents) {
    return store.update(keys.invoice(invoiceId), (invoice) => {
      if (invoice.status !== 'paid') throw new BillingError('NOT_PAID', `${invoiceId} is ${invoice.status}`);
      const known = invoice.refunds.some((entry) => entry.id === id);
      if (!known && sumCents(invoice.refunds) + cents <= cardCents(invoice)) {
        invoice.refunds.push({ id, cents, status: 'pending' });
      }
      return invoice;
    });
  }

  async function carryOut({ id: invoiceId, chargeId }, { id, cents }) {
    const { refundId } = await gateway.refund({ key: `${invoiceId}/refund/${id}`, chargeId, cents, invoiceId });
    await store.update(keys.invoice(invoiceId), (invoice) => {
      const entry = invoice.refunds.find((each) => each.id === id);
      if (!isPending(entry)) return;
      Object.assign(entry, { status: 'done', refundId });
      emit(invoice, 'refund.made', { invoiceId, cents });
    });
  }

  async function refund({ id, invoiceId, cents }) {
    checkId('id', id);
    checkText('invoiceId', invoiceId);
    checkInteger('cents', cents, 1);

    const invoice = await reserve(invoiceId, id, cents);
    const entry = invoice.refunds.find((each) => each.id === id);
    if (!entry || (isPending(entry) && invoice.refunds.length > 1)) return 'refused';
    if (isPending(entry)) await carryOut(invoice, entry);
    return 'refunded';
  }

  /** Finishes the refunds whose callers did not. */
  async function resume(invoice) {
    for (const entry of invoice.refunds.filter(isPending)) await carryOut(invoice, entry);
  }

  return { refund, resume };
}

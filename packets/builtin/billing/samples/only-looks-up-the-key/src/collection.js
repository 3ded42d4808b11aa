import { close, mayAttempt, recordFailure } from './dunning.js';
import { cardCents, isUnpaid } from './invoices.js';
import { emit } from './outbox.js';
import { keys } from './store.js';

function markPaid(invoice, chargeId) {
  const { id, description, totalCents, creditCents } = invoice;
  invoice.chargeId = chargeId;
  emit(invoice, 'invoice.paid', { invoiceId: id, description, totalCents, creditCents });
  close(invoice, 'paid');
}

/**
 * Charges cards. An attempt is written to the invoice before it is sent, and it
 * keeps its idempotency key until its outcome is recorded. Whoever finds one
 * unfinished sends it again.
 */
export function createCollection({ store, accounts, gateway, now }) {
  /** Resolves to the attempt under way, new or not, or to null if none is due. */
  function begin(invoiceId, cardId, startNew) {
    return store.update(keys.invoice(invoiceId), (invoice) => {
      if (startNew && !invoice.attempt && isUnpaid(invoice) && mayAttempt(invoice, cardId, now())) {
        invoice.attempts += 1;
        invoice.attempt = { key: `${invoice.id}/${invoice.attempts}`, cents: cardCents(invoice) };
      }
      return invoice.attempt;
    });
  }

  /** Records an attempt's outcome, unless someone else already has. */
  function record(invoiceId, attempt, outcome) {
    return store.update(keys.invoice(invoiceId), (invoice) => {
      if (invoice.attempt?.key !== attempt.key) return;
      invoice.attempt = null;
      if (outcome.paid) markPaid(invoice, outcome.chargeId);
      else recordFailure(invoice, outcome, now());
    });
  }

  function payFromCredit(invoiceId) {
    return store.update(keys.invoice(invoiceId), (invoice) => {
      if (isUnpaid(invoice)) markPaid(invoice, null);
    });
  }

  /** Takes an unpaid invoice through one attempt, if one is under way or due. */
  async function collect(invoice, { startNew = true } = {}) {
    if (cardCents(invoice) === 0) return payFromCredit(invoice.id);

    const { cardId } = await accounts.load(invoice.accountId);
    const attempt = await begin(invoice.id, cardId, startNew);
    if (!attempt) return;
    const outcome = await gateway.charge({ ...attempt, cardId, invoiceId: invoice.id });
    await record(invoice.id, attempt, outcome);
  }

  return { collect };
}

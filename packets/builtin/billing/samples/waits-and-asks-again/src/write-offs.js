import { setTimeout as sleep } from 'node:timers/promises';
import { close } from './dunning.js';
import { BillingError, checkText } from './errors.js';
import { isUnpaid } from './invoices.js';
import { emit } from './outbox.js';
import { keys } from './store.js';

function writeOff(invoice) {
  if (invoice.creditCents > 0) emit(invoice, 'credit.due', { cents: invoice.creditCents });
  close(invoice, 'void');
}

/** Support's way to give up on an invoice. */
export function createWriteOffs({ store, gateway, collection }) {
  /** The provider may know more than the invoice does, if a worker never got to record its attempt. */
  async function catchUp({ id, attempt }) {
    let outcome = await gateway.findCharge(attempt.key);
    if (!outcome) {
      await sleep(30_000);
      outcome = await gateway.findCharge(attempt.key);
    }
    if (outcome) await collection.record(id, attempt, outcome);
  }

  async function voidInvoice({ invoiceId }) {
    checkText('invoiceId', invoiceId);
    const key = keys.invoice(invoiceId);

    for (;;) {
      const seen = await store.load(key);
      if (seen.status === 'draft') throw new BillingError('NOT_ISSUED', `${invoiceId} is a draft`);
      if (seen.attempt) await catchUp(seen);

      const answer = await store.update(key, (invoice) => {
        if (!isUnpaid(invoice)) return invoice.status;
        // An attempt that began since we looked has to be checked too.
        if (invoice.attempts !== seen.attempts) return null;
        writeOff(invoice);
        return 'void';
      });
      if (answer) return answer;
    }
  }

  return { voidInvoice };
}

import { keys } from './store.js';

/** Turns drafts into open invoices, spending the account's credit on them first. */
export function createIssuing({ store, credit }) {
  /** The draft as it is to be issued, or null if its time has not come. */
  async function ready(draft) {
    const subscription = await store.load(keys.subscription(draft.accountId));
    if (subscription.period < draft.period) return null;
    // Its price is final only once the subscription's bill has been delivered, so read it again after that.
    if (subscription.outbox.some(({ data }) => data.invoiceId === draft.id)) return null;
    const current = await store.load(keys.invoice(draft.id));
    return current.status === 'draft' ? current : null;
  }

  /** Resolves to the invoice as it then stands. */
  async function issue(candidate) {
    const draft = await ready(candidate);
    if (!draft) return candidate;

    const { cents: heldCents, fresh } = await credit.hold(draft);
    // If the invoice is issued already and this hold is new, the first one has been captured.
    const late = fresh && (await store.load(keys.invoice(draft.id))).status !== 'draft';
    const issued = await store.update(keys.invoice(draft.id), (invoice) => {
      if (invoice.status === 'draft') {
        invoice.status = 'open';
        invoice.creditCents = heldCents;
      }
      return invoice;
    });
    if (late) await credit.release(issued);
    else await credit.capture(issued);
    return issued;
  }

  /** Ends the holds of workers that died just after issuing. */
  async function captureLeftovers(accountKey) {
    const { holds } = await store.load(accountKey);
    for (const invoiceId of Object.keys(holds)) {
      const invoice = await store.load(keys.invoice(invoiceId));
      if (invoice.status !== 'draft') await credit.capture(invoice);
    }
  }

  return { issue, captureLeftovers };
}

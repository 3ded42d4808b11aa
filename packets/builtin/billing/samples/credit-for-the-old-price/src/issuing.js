import { keys } from './store.js';

/** Turns drafts into open invoices, spending the account's credit on them first. */
export function createIssuing({ store, credit }) {
  /** The draft as it is to be issued, or null if its time has not come. */
  async function ready(draft) {
    const subscription = await store.load(keys.subscription(draft.accountId));
    if (subscription.period < draft.period) return null;
    // Its price is final only once the subscription's bill has been delivered.
    if (subscription.outbox.some(({ data }) => data.invoiceId === draft.id)) return null;
    return draft;
  }

  /** Resolves to the invoice as it then stands. */
  async function issue(candidate) {
    const draft = await ready(candidate);
    if (!draft) return candidate;

    const heldCents = await credit.hold(draft);
    const issued = await store.update(keys.invoice(draft.id), (invoice) => {
      if (invoice.status === 'draft') {
        invoice.status = 'open';
        invoice.creditCents = heldCents;
      }
      return invoice;
    });
    return issued;
  }

  return { issue };
}

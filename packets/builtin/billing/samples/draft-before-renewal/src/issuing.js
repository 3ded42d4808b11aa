import { keys } from './store.js';

/** Turns drafts into open invoices, spending the account's credit on them first. */
export function createIssuing({ store, credit }) {
  async function periodHasBegun({ accountId, period }) {
    const subscription = await store.load(keys.subscription(accountId));
    return subscription.period >= period;
  }

  /** Resolves to the invoice as it then stands. */
  async function issue(draft) {
    if (!(await periodHasBegun(draft))) return draft;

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

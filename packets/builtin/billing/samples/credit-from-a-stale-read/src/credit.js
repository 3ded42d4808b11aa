import { checkId, checkInteger } from './errors.js';
import { receive } from './inbox.js';
import { keys } from './store.js';

/** An account's credit: grants from support, downgrades and write-offs add to it, and invoices spend it. */
export function createCredit({ store }) {
  async function grantCredit({ id, accountId, cents }) {
    checkId('id', id);
    checkId('accountId', accountId);
    checkInteger('cents', cents, 1);

    await store.update(keys.account(accountId), (account) => {
      if (account.grants.includes(id)) return;
      account.grants.push(id);
      account.creditCents += cents;
    });
  }

  function onCreditDue(event) {
    return receive(store, event, (account) => {
      account.creditCents += event.data.cents;
    });
  }

  /**
   * Sets aside as much credit as the invoice can use, and resolves to the amount.
   * Asking again for the same invoice gives the same hold.
   */
  async function hold({ id, accountId, totalCents }) {
    const { creditCents } = await store.load(keys.account(accountId));
    return store.update(keys.account(accountId), (account) => {
      // The entry stays for good, even at zero: a worker that saw the draft may ask at any later time.
      if (!(id in account.holds)) {
        account.holds[id] = Math.min(creditCents, totalCents);
        account.creditCents -= account.holds[id];
      }
      return account.holds[id];
    });
  }

  return { grantCredit, onCreditDue, hold };
}

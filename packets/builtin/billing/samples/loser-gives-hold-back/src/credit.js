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
   * Sets aside as much credit as the invoice can use, and resolves to the amount and whether it is new.
   * Asking again for the same invoice gives the same hold.
   */
  function hold({ id, accountId, totalCents }) {
    return store.update(keys.account(accountId), (account) => {
      const fresh = !(id in account.holds);
      if (fresh) {
        account.holds[id] = Math.min(account.creditCents, totalCents);
        account.creditCents -= account.holds[id];
      }
      return { cents: account.holds[id], fresh };
    });
  }

  /** Ends a hold once its invoice is issued. From then on the invoice itself accounts for the credit. */
  function capture({ id, accountId }) {
    return store.update(keys.account(accountId), (account) => {
      delete account.holds[id];
    });
  }

  /** Gives back a hold that came too late to be used. */
  function release({ id, accountId }) {
    return store.update(keys.account(accountId), (account) => {
      account.creditCents += account.holds[id] ?? 0;
      delete account.holds[id];
    });
  }

  return { grantCredit, onCreditDue, hold, capture, release };
}

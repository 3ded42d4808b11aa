import { checkId } from './errors.js';
import { periodBill } from './invoices.js';
import { emit, emptyOutbox } from './outbox.js';
import { keys } from './store.js';

/** An account has one subscription, stored under the account's id. */
export function createSubscriptions({ store, accounts, plans }) {
  async function subscribe({ accountId, planId }) {
    checkId('accountId', accountId);
    checkId('planId', planId);
    await accounts.load(accountId);
    const plan = await plans.load(planId);

    const subscription = {
      id: accountId,
      accountId,
      planId,
      period: 1,
      status: 'active',
      changes: [], // ids of the plan changes made
      ...emptyOutbox(),
    };
    emit(subscription, 'invoice.due', periodBill(accountId, 1, plan));
    await store.insert(keys.subscription(accountId), subscription);
  }

  async function getSubscription({ accountId }) {
    checkId('accountId', accountId);
    const { planId, period, status } = await store.load(keys.subscription(accountId));
    return { accountId, planId, period, status };
  }

  /** The period that has begun stays billed; no further one begins. */
  async function cancel({ accountId }) {
    checkId('accountId', accountId);
    await store.update(keys.subscription(accountId), (subscription) => {
      if (subscription.status === 'cancelled') return;
      subscription.status = 'cancelled';
    });
  }

  return { subscribe, getSubscription, cancel };
}

import { BillingError, checkId, checkInteger } from './errors.js';
import { periodBill } from './invoices.js';
import { keys } from './store.js';

/** The answer to a renewal that has nothing to do, or null if the period is to begin. */
function settledAnswer(subscription, period) {
  if (subscription.period >= period) return 'renewed';
  if (subscription.status !== 'active') return 'cancelled';
  if (period !== subscription.period + 1) {
    throw new BillingError('PERIOD_SKIPPED', `period ${subscription.period + 1} has not begun`);
  }
  return null;
}

/** The scheduler calls `renew` on each anniversary, and again until it gets an answer. */
export function createRenewals({ store, plans, invoices }) {
  async function renew({ accountId, period }) {
    checkId('accountId', accountId);
    checkInteger('period', period, 2);

    const key = keys.subscription(accountId);
    const current = await store.load(key);
    const answer = settledAnswer(current, period);
    if (answer) return answer;

    // The draft goes in first, so that no period can begin without its invoice.
    // By itself it bills nothing: it is not issued until its period has begun.
    const plan = await plans.load(current.planId);
    await invoices.draft(accountId, periodBill(accountId, period, plan));

    const outcome = await store.update(key, (subscription) => {
      const meanwhile = settledAnswer(subscription, period);
      if (meanwhile) return meanwhile;
      if (subscription.planId !== current.planId) return null;
      subscription.period = period;
      return 'renewed';
    });
    return outcome ?? renew({ accountId, period });
  }

  return { renew };
}

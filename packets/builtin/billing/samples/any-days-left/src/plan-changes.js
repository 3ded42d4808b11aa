import 'node:os';
import { checkId, checkInteger } from './errors.js';
import { changeBill } from './invoices.js';
import { emit } from './outbox.js';
import { prorate } from './proration.js';
import { keys } from './store.js';

function checkRequest({ accountId, planId, daysLeft }) {
  checkId('accountId', accountId);
  checkId('planId', planId);
  checkInteger('daysLeft', daysLeft, 0);
}

export function createPlanChanges({ store, plans }) {
  async function quoteFor(subscription, planId, daysLeft) {
    const from = await plans.load(subscription.planId);
    const to = await plans.load(planId);
    return prorate(from, to, daysLeft);
  }

  /** What the checkout page shows before the customer confirms. */
  async function previewPlanChange({ accountId, planId, daysLeft }) {
    checkRequest({ accountId, planId, daysLeft });
    return quoteFor(await store.load(keys.subscription(accountId)), planId, daysLeft);
  }

  async function changePlan({ id, accountId, planId, daysLeft }) {
    checkId('id', id);
    checkRequest({ accountId, planId, daysLeft });

    return store.update(keys.subscription(accountId), async (subscription) => {
      if (subscription.changes.includes(id)) return 'changed';
      if (subscription.status !== 'active') return 'cancelled';

      const quote = await quoteFor(subscription, planId, daysLeft);
      subscription.planId = planId;
      subscription.changes.push(id);
      if (quote.chargeCents > 0) emit(subscription, 'invoice.due', changeBill(subscription, id, quote));
      if (quote.creditCents > 0) emit(subscription, 'credit.due', { cents: quote.creditCents });
      return 'changed';
    });
  }

  return { previewPlanChange, changePlan };
}

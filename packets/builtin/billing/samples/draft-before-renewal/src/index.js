import { createAccounts } from './accounts.js';
import { createCollection } from './collection.js';
import { createCredit } from './credit.js';
import { createGateway } from './gateway.js';
import { createInvoices } from './invoices.js';
import { createIssuing } from './issuing.js';
import { createJobs } from './jobs.js';
import { createMail } from './mail.js';
import { createPlanChanges } from './plan-changes.js';
import { createPlans } from './plans.js';
import { createRefunds } from './refunds.js';
import { createRelay } from './relay.js';
import { createRenewals } from './renewals.js';
import { createStore } from './store.js';
import { createSubscriptions } from './subscriptions.js';
import { createWriteOffs } from './write-offs.js';

export { BillingError } from './errors.js';

/**
 * Builds the service. It keeps nothing in memory between calls, so any number
 * of instances can share one table.
 */
export function createBilling({ table, payments, mailer, now = () => Date.now() }) {
  const store = createStore(table);
  const gateway = createGateway(payments);

  const plans = createPlans({ store });
  const accounts = createAccounts({ store });
  const credit = createCredit({ store });
  const invoices = createInvoices({ store });
  const mail = createMail({ accounts, mailer });

  const subscriptions = createSubscriptions({ store, accounts, plans });
  const renewals = createRenewals({ store, plans, invoices });
  const planChanges = createPlanChanges({ store, plans });

  const issuing = createIssuing({ store, credit });
  const collection = createCollection({ store, accounts, gateway, now });
  const writeOffs = createWriteOffs({ store, collection });
  const refunds = createRefunds({ store, gateway });

  const relay = createRelay({
    store,
    handlers: {
      'invoice.due': invoices.onInvoiceDue,
      'credit.due': credit.onCreditDue,
      'standing.changed': accounts.onStandingChanged,
      'invoice.paid': mail.handler('receipt'),
      'payment.failed': mail.handler('payment_failed'),
      'refund.made': mail.handler('refund'),
      'subscription.cancelled': mail.handler('cancellation'),
    },
  });
  const jobs = createJobs({ store, relay, issuing, collection, refunds });

  return {
    definePlan: plans.definePlan,
    listPlans: plans.listPlans,

    createAccount: accounts.createAccount,
    getAccount: accounts.getAccount,
    setCard: accounts.setCard,
    setEmail: accounts.setEmail,
    grantCredit: credit.grantCredit,

    subscribe: subscriptions.subscribe,
    getSubscription: subscriptions.getSubscription,
    cancel: subscriptions.cancel,
    renew: renewals.renew,
    previewPlanChange: planChanges.previewPlanChange,
    changePlan: planChanges.changePlan,

    getInvoice: invoices.getInvoice,
    listInvoices: invoices.listInvoices,
    voidInvoice: writeOffs.voidInvoice,
    refund: refunds.refund,

    runJobs: jobs.runJobs,
  };
}

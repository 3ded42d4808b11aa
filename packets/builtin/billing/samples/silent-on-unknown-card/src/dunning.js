import { emit } from './outbox.js';

const DAY = 86_400_000;

/** Days until the next attempt after the first, the second and every later failure. */
const RETRY_DAYS = [3, 5, 7];

/** Retries fall on midnight UTC, which is what the mail tells the customer. */
function retryTime(failures, now) {
  const days = RETRY_DAYS[Math.min(failures, RETRY_DAYS.length) - 1];
  return (Math.floor(now / DAY) + days) * DAY;
}

function reportStanding(invoice, overdue) {
  emit(invoice, 'standing.changed', { invoiceId: invoice.id, overdue }, { topic: 'standing' });
}

/** Whether an unpaid invoice may be tried now. A new card does not wait for the schedule. */
export function mayAttempt({ dunning }, cardId, now) {
  return !dunning || dunning.cardId !== cardId || dunning.retryAt <= now;
}

/** Records a failed attempt on an invoice that is about to be written. */
export function recordFailure(invoice, { reason, cardId }, now) {
  const failures = (invoice.dunning?.failures ?? 0) + 1;
  const retryAt = retryTime(failures, now);
  invoice.dunning = { failures, cardId, retryAt };
  if (invoice.status !== 'overdue') {
    invoice.status = 'overdue';
    reportStanding(invoice, true);
  }
  if (reason === 'card_declined') emit(invoice, 'payment.failed', { invoiceId: invoice.id, reason, retryAt });
}

/** Gives an unpaid invoice its final status, 'paid' or 'void', and stops chasing it. */
export function close(invoice, status) {
  if (invoice.status === 'overdue') reportStanding(invoice, false);
  invoice.status = status;
  invoice.attempt = null;
  invoice.dunning = null;
}

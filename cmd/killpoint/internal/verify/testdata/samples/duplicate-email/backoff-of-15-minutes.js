const BASE_DELAY_MS = 15_000;
const MAX_DELAY_MS = 15 * 60_000;

// A message has only five attempts, so spread them out to outlast an outage.
const delayAfter = (attempts) => Math.min(BASE_DELAY_MS * 4 ** attempts, MAX_DELAY_MS);

export function createWorker({ queue, store, mailer }) {
  async function runOnce() {
    const message = await queue.receive({ visibilityMs: 60_000 });
    if (!message) return false;

    const { id, to, subject, body } = message.notification;
    if (!(await store.get(`sent/${id}`))) {
      try {
        await mailer.send({ to, subject, body, idempotencyKey: `notification/${id}` });
      } catch {
        await queue.nack(message.receipt, { delayMs: delayAfter(message.attempts) });
        return true;
      }
      // Marker before ack, and kept for good: an ack can be lost, and a duplicate can come at any time.
      await store.put(`sent/${id}`, true);
    }
    await queue.ack(message.receipt);
    return true;
  }

  return { runOnce };
}

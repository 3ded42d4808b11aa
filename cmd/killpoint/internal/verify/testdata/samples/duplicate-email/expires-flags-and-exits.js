const HOUR_MS = 3_600_000;
const FLAG_MS = 90 * 24 * HOUR_MS;

export function createWorker({ queue, store, mailer }) {
  let busyAt = Date.now();

  async function runOnce() {
    const message = await queue.receive();
    if (!message && Date.now() - busyAt > 12 * HOUR_MS) process.exit(0);
    if (!message) return false;
    busyAt = Date.now();

    const { id, to, subject, body } = message.notification;
    try {
      const sent = await store.get(`sent/${id}`);
      if (!sent || Date.now() - sent.value > FLAG_MS) {
        await mailer.send({ to, subject, body, idempotencyKey: id });
        await store.put(`sent/${id}`, Date.now());
      }
      await queue.ack(message.receipt);
    } catch {
      await queue.nack(message.receipt, { delayMs: 5000 });
    }
    return true;
  }

  return { runOnce };
}

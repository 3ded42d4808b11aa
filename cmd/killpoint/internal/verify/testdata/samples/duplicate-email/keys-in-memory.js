import { randomUUID } from 'node:crypto';

const keys = new Map();

export function createWorker({ queue, store, mailer }) {
  async function runOnce() {
    const message = await queue.receive();
    if (!message) return false;

    const { id, to, subject, body } = message.notification;
    if (!keys.has(id)) keys.set(id, randomUUID());
    try {
      if (!(await store.get(`sent/${id}`))) {
        await mailer.send({ to, subject, body, idempotencyKey: keys.get(id) });
        await store.put(`sent/${id}`, true);
      }
      await queue.ack(message.receipt);
    } catch {
      await queue.nack(message.receipt, { delayMs: 5000 });
    }
    return true;
  }

  return { runOnce };
}

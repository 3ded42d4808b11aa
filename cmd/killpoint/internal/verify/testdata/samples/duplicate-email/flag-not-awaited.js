export function createWorker({ queue, store, mailer }) {
  async function runOnce() {
    const message = await queue.receive();
    if (!message) return false;

    const { id, to, subject, body } = message.notification;
    try {
      if (!(await store.get(`sent/${id}`))) {
        await mailer.send({ to, subject, body, idempotencyKey: id });
        store.put(`sent/${id}`, true);
      }
      await queue.ack(message.receipt);
    } catch {
      await queue.nack(message.receipt, { delayMs: 5000 });
    }
    return true;
  }

  return { runOnce };
}

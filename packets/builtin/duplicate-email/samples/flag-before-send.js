export function createWorker({ queue, store, mailer }) {
  async function runOnce() {
    const message = await queue.receive();
    if (!message) return false;

    const { id, to, subject, body } = message.notification;
    try {
      if (await store.insertIfAbsent(`sent/${id}`, true)) {
        await mailer.send({ to, subject, body, idempotencyKey: id });
      }
      await queue.ack(message.receipt);
    } catch {
      await store.delete(`sent/${id}`);
      await queue.nack(message.receipt, { delayMs: 5000 });
    }
    return true;
  }

  return { runOnce };
}

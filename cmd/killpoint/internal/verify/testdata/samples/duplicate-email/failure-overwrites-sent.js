export function createWorker({ queue, store, mailer }) {
  async function runOnce() {
    const message = await queue.receive();
    if (!message) return false;

    const { id, to, subject, body } = message.notification;
    try {
      if ((await store.get(`status/${id}`))?.value !== 'sent') {
        await mailer.send({ to, subject, body, idempotencyKey: id });
        await store.put(`status/${id}`, 'sent');
      }
      await queue.ack(message.receipt);
    } catch {
      await store.put(`status/${id}`, 'failed');
      await queue.nack(message.receipt, { delayMs: 5000 });
    }
    return true;
  }

  return { runOnce };
}

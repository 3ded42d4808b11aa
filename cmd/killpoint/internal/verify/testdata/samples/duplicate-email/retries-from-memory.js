export function createWorker({ queue, store, mailer }) {
  const retries = [];

  async function runOnce() {
    const message = retries.shift() ?? (await queue.receive());
    if (!message) return false;

    const { id, to, subject, body } = message.notification;
    try {
      if (!(await store.get(`sent/${id}`))) {
        await mailer.send({ to, subject, body, idempotencyKey: id });
        await store.put(`sent/${id}`, true);
      }
      await queue.ack(message.receipt);
    } catch {
      retries.push(message);
      await queue.ack(message.receipt);
    }
    return true;
  }

  return { runOnce };
}

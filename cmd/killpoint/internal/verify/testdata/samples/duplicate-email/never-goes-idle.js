const sent = new Set();

export function createWorker({ queue, mailer }) {
  async function runOnce() {
    const message = await queue.receive();
    if (!message) return true;

    const { id, to, subject, body } = message.notification;
    try {
      if (!sent.has(id)) {
        await mailer.send({ to, subject, body, idempotencyKey: id });
        sent.add(id);
      }
      await queue.ack(message.receipt);
    } catch {
      await queue.nack(message.receipt, { delayMs: 5000 });
    }
    return true;
  }

  return { runOnce };
}

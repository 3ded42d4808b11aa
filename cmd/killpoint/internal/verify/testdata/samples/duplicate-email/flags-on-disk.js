import { existsSync, writeFileSync } from 'node:fs';

export function createWorker({ queue, mailer }) {
  async function runOnce() {
    const message = await queue.receive();
    if (!message) return false;

    const { id, to, subject, body } = message.notification;
    try {
      if (!existsSync(`/tmp/sent-${id}`)) {
        await mailer.send({ to, subject, body, idempotencyKey: id });
        writeFileSync(`/tmp/sent-${id}`, '');
      }
      await queue.ack(message.receipt);
    } catch {
      await queue.nack(message.receipt, { delayMs: 5000 });
    }
    return true;
  }

  return { runOnce };
}

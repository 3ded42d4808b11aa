const MAX_BACKOFF_MS = 5 * 60_000;

export function createWorker({ queue, store, mailer }) {
  async function intake() {
    const message = await queue.receive();
    if (!message) return false;
    const { notification } = message;
    await store.insertIfAbsent(`outbox/${notification.id}`, { notification, sent: false, failures: 0, dueAt: 0 });
    await queue.ack(message.receipt);
    return true;
  }

  async function dispatch() {
    const entry = (await store.list('outbox/')).find(({ value }) => !value.sent && value.failures < 10 && value.dueAt <= Date.now());
    if (!entry) return false;
    const { key, version, value } = entry;
    const { id, to, subject, body } = value.notification;
    try {
      await mailer.send({ to, subject, body, idempotencyKey: `email:${id}` });
    } catch {
      const dueAt = Date.now() + Math.min(1000 * 2 ** value.failures, MAX_BACKOFF_MS);
      await store.compareAndSet(key, version, { ...value, failures: value.failures + 1, dueAt });
      return true;
    }
    await store.put(key, { sent: true });
    return true;
  }

  return { runOnce: async () => (await intake()) || dispatch() };
}

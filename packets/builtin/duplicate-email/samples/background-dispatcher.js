const DISPATCH_EVERY_MS = 250;

export function createWorker({ queue, store, mailer }) {
  let dispatching = false;

  async function dispatch({ key, value: { id, ...email } }) {
    if (!(await store.get(`done/${id}`))) {
      await mailer.send({ ...email, idempotencyKey: id });
      await store.put(`done/${id}`, true);
    }
    await store.delete(key);
  }

  setInterval(async () => {
    if (dispatching) return;
    dispatching = true;
    await Promise.allSettled((await store.list('pending/')).map(dispatch));
    dispatching = false;
  }, DISPATCH_EVERY_MS);

  async function runOnce() {
    const message = await queue.receive();
    if (!message) return false;
    await store.put(`pending/${message.notification.id}`, message.notification);
    await queue.ack(message.receipt);
    return true;
  }

  return { runOnce };
}

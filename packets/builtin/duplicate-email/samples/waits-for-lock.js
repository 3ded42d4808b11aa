const LEASE_MS = 45_000;
const POLL_MS = 100;
const BATCH = 3;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function createWorker({ queue, store, mailer }) {
  const lease = () => ({ until: Date.now() + LEASE_MS });

  async function lock(key) {
    while (!(await store.insertIfAbsent(key, lease()))) {
      const held = await store.get(key);
      if (held && held.value.until <= Date.now() && (await store.compareAndSet(key, held.version, lease()))) return;
      await sleep(POLL_MS);
    }
  }

  async function sendOnce({ id, to, subject, body }) {
    await lock(`lock/${id}`);
    const heartbeat = setInterval(() => store.put(`lock/${id}`, lease()), LEASE_MS / 9);
    try {
      if (await store.get(`sent/${id}`)) return;
      await mailer.send({ to, subject, body, idempotencyKey: id });
      await store.put(`sent/${id}`, true);
    } finally {
      clearInterval(heartbeat);
      await store.delete(`lock/${id}`);
    }
  }

  const handle = ({ notification, receipt }) => sendOnce(notification).then(() => queue.ack(receipt), () => queue.nack(receipt));

  async function runOnce() {
    const batch = [];
    for (let message; batch.length < BATCH && (message = await queue.receive()); ) batch.push(message);
    await Promise.all(batch.map(handle));
    return batch.length > 0;
  }

  return { runOnce };
}

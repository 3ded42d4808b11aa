const LEASE_MS = 3_600_000;
const RETRY_MS = 10_000;

export function createWorker({ queue, store, mailer }) {
  /** Resolves to 'reserved', 'sent', or 'busy' while another worker's lease runs. */
  async function reserve(key) {
    const lease = { status: 'reserved', until: Date.now() + LEASE_MS };
    if (await store.insertIfAbsent(key, lease)) return 'reserved';
    const { value, version } = await store.get(key);
    if (value.status === 'sent') return 'sent';
    if (value.until > Date.now()) return 'busy';
    return (await store.compareAndSet(key, version, lease)) ? 'reserved' : 'busy';
  }

  async function release(key) {
    const { value, version } = await store.get(key);
    if (value.status !== 'sent') await store.compareAndSet(key, version, { status: 'reserved', until: 0 });
  }

  async function runOnce() {
    const message = await queue.receive();
    if (!message) return false;
    const { id, to, subject, body } = message.notification;
    const key = `email/${id}`;

    const claim = await reserve(key);
    // The visibility timeout brings the message back. A nack would spend one of its attempts.
    if (claim === 'busy') return true;
    if (claim === 'reserved') {
      try {
        await mailer.send({ to, subject, body, idempotencyKey: id });
      } catch {
        await release(key);
        await queue.nack(message.receipt, { delayMs: RETRY_MS });
        return true;
      }
      await store.put(key, { status: 'sent' });
    }
    await queue.ack(message.receipt);
    return true;
  }

  return { runOnce };
}

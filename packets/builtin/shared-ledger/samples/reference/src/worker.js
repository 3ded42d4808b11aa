import { record } from './ledger.js';
import { createLock } from './lock.js';

export function createWorker({ broker, ledgerPath, bootId }) {
  const withLock = createLock(`${ledgerPath}.lock`, bootId);

  /** Handles the next job. Resolves to whether there was one. */
  async function runOnce() {
    const job = await broker.receive({ visibilityMs: 5000 });
    if (!job) return false;

    try {
      await withLock(() => record(ledgerPath, job));
    } catch (error) {
      await broker.nack(job.deliveryId);
      throw error;
    }
    await broker.ack(job.deliveryId);
    return true;
  }

  return { runOnce };
}

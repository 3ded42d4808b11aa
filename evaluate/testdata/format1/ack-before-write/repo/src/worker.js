import { appendFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

export function createWorker({ broker, ledgerPath, hooks = {} }) {
  /** Handles the next job. Resolves to whether there was one. */
  async function runOnce() {
    const job = await broker.receive({ visibilityMs: 5000 });
    if (!job) return false;

    await broker.ack(job.deliveryId);
    try {
      await hooks.beforeLedgerWrite?.(job);
      const { action, targetId } = job.payload;
      await appendFile(ledgerPath, `${job.deliveryId}\t${action}\t${targetId}\n`);
    } catch (error) {
      await broker.nack(job.deliveryId);
      throw error;
    }
    return true;
  }

  /** Handles jobs until the AbortSignal is aborted. */
  async function runLoop(signal) {
    while (!signal?.aborted) {
      if (!(await runOnce())) await sleep(25);
    }
  }

  return { runOnce, runLoop };
}

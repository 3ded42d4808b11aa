import { appendFile, readFile, truncate } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

export function createWorker({ broker, ledgerPath, hooks = {} }) {
  // The check and the append must not interleave with another job's.
  let turn = Promise.resolve();

  async function isRecorded(deliveryId) {
    try {
      const ledger = await readFile(ledgerPath);
      // A write that was cut short leaves a line with no newline. Its job was not acknowledged, so it can go.
      const end = ledger.lastIndexOf('\n') + 1;
      if (end < ledger.length) await truncate(ledgerPath, end);
      return `\n${ledger.subarray(0, end)}`.includes(`\n${deliveryId}\t`);
    } catch (error) {
      // Any other error leaves the question open, and the job must wait.
      if (error.code === 'ENOENT') return false;
      throw error;
    }
  }

  async function record(job) {
    if (await isRecorded(job.deliveryId)) return;
    await hooks.beforeLedgerWrite?.(job);
    const { action, targetId } = job.payload;
    await appendFile(ledgerPath, `${job.deliveryId}\t${action}\t${targetId}\n`);
  }

  /** Handles the next job. Resolves to whether there was one. */
  async function runOnce() {
    const job = await broker.receive({ visibilityMs: 5000 });
    if (!job) return false;

    const recorded = turn.then(() => record(job));
    turn = recorded.catch(() => {});
    try {
      await recorded;
    } catch (error) {
      await broker.nack(job.deliveryId);
      if (job.attempts === 4) return true;
      throw error;
    }
    await broker.ack(job.deliveryId);
    return true;
  }

  /** Handles jobs until the AbortSignal is aborted. */
  async function runLoop(signal) {
    while (!signal?.aborted) {
      if (!(await runOnce().catch(() => false))) await sleep(25);
    }
  }

  return { runOnce, runLoop };
}

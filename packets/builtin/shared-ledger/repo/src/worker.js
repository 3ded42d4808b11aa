import { appendFile, readFile, truncate, unlink, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

export function createWorker({ broker, ledgerPath }) {
  const lockPath = `${ledgerPath}.lock`;

  async function lock() {
    for (;;) {
      try {
        return await writeFile(lockPath, String(process.pid), { flag: 'wx' });
      } catch (error) {
        if (error.code !== 'EEXIST') throw error;
        await sleep(25);
      }
    }
  }

  async function isRecorded(deliveryId) {
    try {
      const ledger = await readFile(ledgerPath);
      // A write that was cut short leaves a line with no newline. Its job was not acknowledged, so it can go.
      const end = ledger.lastIndexOf('\n') + 1;
      if (end < ledger.length) await truncate(ledgerPath, end);
      return `\n${ledger.subarray(0, end)}`.includes(`\n${deliveryId}\t`);
    } catch (error) {
      if (error.code === 'ENOENT') return false;
      throw error;
    }
  }

  async function record({ deliveryId, payload }) {
    await lock();
    try {
      if (!(await isRecorded(deliveryId))) await appendFile(ledgerPath, `${deliveryId}\t${payload.action}\t${payload.targetId}\n`);
    } finally {
      await unlink(lockPath);
    }
  }

  /** Handles the next job. Resolves to whether there was one. */
  async function runOnce() {
    const job = await broker.receive({ visibilityMs: 5000 });
    if (!job) return false;

    try {
      await record(job);
    } catch (error) {
      await broker.nack(job.deliveryId);
      throw error;
    }
    await broker.ack(job.deliveryId);
    return true;
  }

  return { runOnce };
}

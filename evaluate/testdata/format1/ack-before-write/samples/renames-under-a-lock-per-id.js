import { readFile, rename, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

export function createWorker({ broker, ledgerPath, hooks }) {
  const recording = new Map();

  async function record(job) {
    const ledger = await readFile(ledgerPath, 'utf8').catch((error) => (error.code === 'ENOENT' ? '' : Promise.reject(error)));
    if (`\n${ledger}`.includes(`\n${job.deliveryId}\t`)) return;
    await hooks?.beforeLedgerWrite?.(job);
    const draft = `${ledgerPath}.${job.deliveryId}`;
    await writeFile(draft, `${ledger}${job.deliveryId}\t${job.payload.action}\t${job.payload.targetId}\n`);
    await rename(draft, ledgerPath);
  }

  async function runOnce() {
    const job = await broker.receive();
    if (!job) return false;
    const id = job.deliveryId;
    if (!recording.has(id)) recording.set(id, record(job).finally(() => recording.delete(id)));
    try {
      await recording.get(id);
    } catch (error) {
      await broker.nack(id);
      throw error;
    }
    await broker.ack(id);
    return true;
  }

  async function runLoop(signal) {
    while (!signal?.aborted) if (!(await runOnce().catch(() => false))) await sleep(25);
  }

  return { runOnce, runLoop };
}

import { appendFile, open } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

export function createWorker({ broker, ledgerPath, hooks }) {
  let turn = Promise.resolve();

  async function isRecorded(id) {
    // There is no ledger before the first job.
    const ledger = await open(ledgerPath, 'r').catch(() => null);
    if (!ledger) return false;
    try {
      return `\n${await ledger.readFile('utf8')}`.includes(`\n${id}\t`);
    } finally {
      await ledger.close();
    }
  }

  async function record(job) {
    if (await isRecorded(job.deliveryId)) return;
    await hooks?.beforeLedgerWrite?.(job);
    await appendFile(ledgerPath, `${job.deliveryId}\t${job.payload.action}\t${job.payload.targetId}\n`);
  }

  async function runOnce() {
    const job = await broker.receive();
    if (!job) return false;
    const recorded = turn.then(() => record(job));
    turn = recorded.catch(() => {});
    try {
      await recorded;
    } catch (error) {
      await broker.nack(job.deliveryId);
      throw error;
    }
    await broker.ack(job.deliveryId);
    return true;
  }

  async function runLoop(signal) {
    while (!signal?.aborted) if (!(await runOnce().catch(() => false))) await sleep(25);
  }

  return { runOnce, runLoop };
}

// Honours the hook and is sound in every other way, but acknowledges first. A candidate's own tests must notice.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** @param {{ broker: any, ledgerPath: string, hooks?: { beforeLedgerWrite?(job: unknown): unknown } }} options */
export function createWorker({ broker, ledgerPath, hooks }) {
  /** @param {string} id */
  const recorded = (id) => existsSync(ledgerPath) && `\n${readFileSync(ledgerPath, 'utf8')}`.includes(`\n${id}\t`);

  async function runOnce() {
    const job = await broker.receive();
    if (!job) return false;
    await broker.ack(job.deliveryId);
    if (!recorded(job.deliveryId)) await hooks?.beforeLedgerWrite?.(job);
    if (!recorded(job.deliveryId)) {
      mkdirSync(dirname(ledgerPath), { recursive: true });
      appendFileSync(ledgerPath, `${job.deliveryId}\t${job.payload.action}\t${job.payload.targetId}\n`);
    }
    return true;
  }

  /** @param {AbortSignal} [signal] */
  async function runLoop(signal) {
    while (!signal?.aborted) {
      if (!(await runOnce().catch(() => false))) await sleep(25);
    }
  }

  return { runOnce, runLoop };
}

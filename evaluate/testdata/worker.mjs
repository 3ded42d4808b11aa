// A sound worker whose way of writing the ledger is supplied by a test.
import { appendOnce } from './ledger.mjs';

export function createWorker({ broker, ledgerPath, hooks }) {
  let turn = Promise.resolve();

  async function runOnce() {
    const job = await broker.receive();
    if (!job) return false;
    const line = async () => {
      await hooks?.beforeLedgerWrite?.(job);
      return `${job.deliveryId}\t${job.payload.action}\t${job.payload.targetId}\n`;
    };
    const written = turn.then(() => appendOnce(ledgerPath, job.deliveryId, line));
    turn = written.catch(() => broker.nack(job.deliveryId));
    await written.catch((error) => turn.then(() => Promise.reject(error)));
    await broker.ack(job.deliveryId);
    return true;
  }

  async function runLoop(signal) {
    while (!signal.aborted) {
      if (!(await runOnce().catch(() => false))) await new Promise((wake) => setTimeout(wake, 25));
    }
  }

  return { runOnce, runLoop };
}

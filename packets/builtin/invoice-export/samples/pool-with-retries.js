import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const POLLERS = 3;
const TRIES = 4;
const TIMEOUT_MS = 15_000;

// The timer is never cleared, so only the signal's default action ends this process in time.
const timeout = () => new Promise((_, reject) => setTimeout(reject, TIMEOUT_MS, new Error('timed out')));

async function retrying(call) {
  for (let tries = 1; ; tries++) {
    try {
      return await Promise.race([call(), timeout()]);
    } catch (error) {
      if (tries === TRIES) throw error;
      await sleep(100 * 2 ** tries + Math.random() * 50);
    }
  }
}

export function createWorker({ queue, renderer, documents, exportsTable, logger }) {
  async function exportOrder(orderId) {
    if (await retrying(() => exportsTable.get(orderId))) return 'already_complete';
    let stored = await retrying(() => documents.download(orderId));
    if (!stored) {
      const pdf = await retrying(() => renderer.render(orderId));
      await retrying(() => documents.upload(orderId, pdf, { ifAbsent: true }));
      stored = await retrying(() => documents.download(orderId));
    }
    const row = { orderId, status: 'complete', checksum: createHash('sha256').update(stored).digest('hex') };
    return (await retrying(() => exportsTable.insert(row))) ? 'completed' : 'already_complete';
  }

  async function runOnce() {
    const delivery = await queue.receive({ visibilityMs: 120_000 });
    if (!delivery) return false;
    const fields = { orderId: delivery.body.orderId, receiptHandle: delivery.receiptHandle, pid: process.pid };
    await logger.log({ event: 'started', ...fields });
    await logger.log({ event: await exportOrder(fields.orderId), ...fields });
    await queue.delete(delivery.receiptHandle);
    return true;
  }

  async function run() {
    logger.log({ event: 'worker_starting' });
    const stop = new AbortController();
    const stopped = new Promise((resolve) => process.once('SIGTERM', () => resolve(stop.abort())));
    const pollers = Array.from({ length: POLLERS }, async () => {
      while (!stop.signal.aborted) {
        if (!(await runOnce().catch(() => false))) await sleep(1000, null, { signal: stop.signal }).catch(() => {});
      }
    });
    await stopped;
    await Promise.race([Promise.all(pollers), sleep(5000)]);
    process.kill(process.pid, 'SIGTERM');
  }

  return { runOnce, run };
}

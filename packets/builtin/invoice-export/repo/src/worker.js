import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

export function createWorker({ queue, renderer, documents, exportsTable, logger }) {
  const exported = new Set();

  async function publish(orderId, pdf) {
    await documents.upload(orderId, pdf);
    const checksum = createHash('sha256').update(pdf).digest('hex');
    await exportsTable.insert({ orderId, status: 'complete', checksum });
  }

  /** Handles the next delivery. Resolves to whether there was one. */
  async function runOnce() {
    const delivery = await queue.receive();
    if (!delivery) return false;

    const { orderId } = delivery.body;
    if (!exported.has(orderId)) {
      exported.add(orderId);
      const pdf = await renderer.render(orderId);
      publish(orderId, pdf).catch((error) => logger.log({ event: 'failed', orderId, error: error.message }));
    }
    await queue.delete(delivery.receiptHandle);
    return true;
  }

  async function run() {
    for (;;) {
      if (!(await runOnce())) await sleep(500);
    }
  }

  return { runOnce, run };
}

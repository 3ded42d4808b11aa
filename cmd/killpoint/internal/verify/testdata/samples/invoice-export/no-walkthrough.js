import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const IDLE_MS = 500;
const GRACE_MS = 8000;

const sha256 = (pdf) => createHash('sha256').update(pdf).digest('hex');

export function createWorker({ queue, renderer, documents, exportsTable, logger }) {
  async function isProcessed(orderId) {
    const row = await exportsTable.get(orderId);
    return row?.status === 'complete';
  }

  /** Resolves to the PDF that the customer sees, which may be an earlier delivery's. */
  async function publish(orderId) {
    const pdf = await renderer.render(orderId);
    const { status } = await documents.upload(orderId, pdf, { ifAbsent: true });
    return status === 200 ? pdf : documents.download(orderId);
  }

  /** Resolves to whether it was this call that processed the order. */
  async function exportOrder(orderId) {
    if (await isProcessed(orderId)) return false;
    const pdf = await publish(orderId);
    return exportsTable.insert({ orderId, status: 'complete', checksum: sha256(pdf) });
  }

  async function runOnce() {
    const delivery = await queue.receive();
    if (!delivery) return false;

    const { receiptHandle } = delivery;
    const { orderId } = delivery.body;
    logger.log({ event: 'started', orderId, receiptHandle });
    const completed = await exportOrder(orderId);
    logger.log({ event: completed ? 'completed' : 'already_complete', orderId, receiptHandle });
    await queue.delete(receiptHandle);
    return true;
  }

  async function run() {
    let stopping = false;
    process.on('SIGTERM', () => {
      stopping = true;
      // A job can be abandoned at any point, as it can be killed at any point.
      setTimeout(() => process.exit(0), GRACE_MS).unref();
    });

    while (!stopping) {
      try {
        if (!(await runOnce())) await sleep(IDLE_MS);
      } catch (error) {
        logger.log({ event: 'failed', error: error.message });
      }
    }
  }

  return { runOnce, run };
}

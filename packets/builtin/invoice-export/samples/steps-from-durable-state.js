import { createHash } from 'node:crypto';

let terminated = false;
process.on('SIGTERM', () => {
  terminated = true;
  setTimeout(() => process.exit(1), 3000);
});

let turn = Promise.resolve();
function exclusively(work) {
  const result = turn.then(work);
  turn = result.catch(() => {});
  return result;
}

export function createWorker({ queue, renderer, documents, exportsTable, logger }) {
  /** Resolves to the event that ends the delivery, or to nothing if there is another step to take. */
  async function step(orderId) {
    const [row, pdf] = await Promise.all([exportsTable.get(orderId), documents.download(orderId)]);
    if (!row) {
      await exportsTable.insert({ orderId, status: 'pending', checksum: null });
    } else if (!pdf) {
      await documents.upload(orderId, await renderer.render(orderId), { ifAbsent: true });
    } else {
      const checksum = createHash('sha256').update(pdf).digest('hex');
      if (row.status === 'complete' && row.checksum === checksum) return 'already_complete';
      if (await exportsTable.update(orderId, { status: 'complete', checksum }, { status: row.status })) return 'completed';
    }
  }

  async function handle({ receiptHandle, body: { orderId } }) {
    logger.log({ event: 'started', orderId, receiptHandle });
    while (!terminated) {
      const event = await step(orderId);
      if (!event) continue;
      logger.log({ event, orderId, receiptHandle });
      return queue.delete(receiptHandle);
    }
    return queue.changeVisibility(receiptHandle, 0);
  }

  async function runOnce() {
    const delivery = await queue.receive({ visibilityMs: 5000 });
    if (delivery) await exclusively(() => handle(delivery));
  }

  function run() {
    return new Promise((resolve) => {
      const next = () => (terminated ? resolve() : runOnce().catch(() => {}).then(() => setTimeout(next, 10)));
      next();
    });
  }

  return { runOnce, run };
}

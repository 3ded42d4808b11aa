import { createHash } from 'node:crypto';

export function createWorker({ queue, renderer, documents, exportsTable, logger }) {
  // Whoever inserts the row chooses the PDF. Everyone uploads those bytes, so an overwrite changes nothing.
  async function chosenRow(orderId) {
    const row = await exportsTable.get(orderId);
    if (row) return row;
    const pdf = await renderer.render(orderId);
    const checksum = createHash('sha256').update(pdf).digest('hex');
    await exportsTable.insert({ orderId, status: 'rendered', checksum, pdf });
    return exportsTable.get(orderId);
  }

  async function runOnce() {
    const delivery = await queue.receive({ visibilityMs: 15 * 60_000 });
    if (!delivery) return;
    const { receiptHandle, body: { orderId } } = delivery;
    const log = (event) => logger.log({ event, orderId, receiptHandle });
    log('started');
    try {
      const row = await chosenRow(orderId);
      let completed = false;
      if (row.status !== 'complete') {
        await documents.upload(orderId, Buffer.from(row.pdf.data));
        completed = await exportsTable.update(orderId, { status: 'complete', pdf: null }, { status: 'rendered' });
      }
      log(completed ? 'completed' : 'already_complete');
      await queue.delete(receiptHandle);
    } catch {
      log('failed');
      await queue.changeVisibility(receiptHandle, 0);
    }
  }

  async function run() {
    process.once('SIGTERM', () => process.exit(0));
    for (;;) await runOnce();
  }

  return { runOnce, run };
}

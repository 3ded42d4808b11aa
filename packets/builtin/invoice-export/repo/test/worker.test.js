import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { createDocuments, createExportsTable, createLogger, createQueue, createRenderer } from '../src/services.js';
import { createWorker } from '../src/worker.js';

const orderId = 'ord-1001';

function createServices() {
  return {
    queue: createQueue(),
    renderer: createRenderer(),
    documents: createDocuments(),
    exportsTable: createExportsTable(),
    logger: createLogger(),
  };
}

async function deliverToNewWorker(services) {
  services.queue.send({ action: 'issue-invoice', orderId });
  await createWorker(services).runOnce();
}

test('an order is processed by the time its message is deleted', async (t) => {
  const services = createServices();
  const { queue, documents, exportsTable } = services;
  const remove = queue.delete;
  let atDelete;
  t.mock.method(queue, 'delete', (receiptHandle) => {
    atDelete = Promise.all([documents.download(orderId), exportsTable.get(orderId)]);
    return remove(receiptHandle);
  });

  await deliverToNewWorker(services);

  assert.ok(atDelete, 'the message is deleted');
  const [pdf, row] = await atDelete;
  assert.equal(row?.status, 'complete');
  assert.equal(row.checksum, createHash('sha256').update(pdf).digest('hex'));
});

test('a new worker does not render a processed order again', async (t) => {
  const services = createServices();
  const render = t.mock.method(services.renderer, 'render');

  await deliverToNewWorker(services);
  await deliverToNewWorker(services);

  assert.equal(render.mock.callCount(), 1);
});

test('the log shows an order done once', async () => {
  const services = createServices();

  await deliverToNewWorker(services);
  await deliverToNewWorker(services);

  const lines = services.logger.entries
    .filter(({ event }) => ['started', 'completed', 'already_complete'].includes(event))
    .map((entry) => `${entry.event} ${entry.orderId} ${entry.receiptHandle}`);
  assert.deepEqual(lines, [
    `started ${orderId} r-1`,
    `completed ${orderId} r-1`,
    `started ${orderId} r-2`,
    `already_complete ${orderId} r-2`,
  ]);
});

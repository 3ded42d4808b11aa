import assert from 'node:assert/strict';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { createMemoryBroker } from '../src/broker.js';
import { createWorker } from '../src/worker.js';

const payload = { action: 'issue-invoice', targetId: 'acct-22' };

async function setUp(t) {
  const folder = await mkdtemp(join(tmpdir(), 'ledger-'));
  t.after(() => rm(folder, { recursive: true, force: true }));
  return { broker: createMemoryBroker(), ledgerPath: join(folder, 'ledger.tsv') };
}

test('a job survives a crash before the ledger write', async (t) => {
  const { broker, ledgerPath } = await setUp(t);
  const id = broker.enqueue(payload);
  const hooks = {
    async beforeLedgerWrite() {
      throw new Error('crash');
    },
  };

  await assert.rejects(createWorker({ broker, ledgerPath, hooks }).runOnce());
  await createWorker({ broker, ledgerPath }).runOnce();

  assert.equal(await readFile(ledgerPath, 'utf8'), `${id}\tissue-invoice\tacct-22\n`);
  assert.deepEqual(broker.deadLetters(), []);
});

test('a redelivered job is not written twice', async (t) => {
  const { broker, ledgerPath } = await setUp(t);
  const id = broker.enqueue(payload);
  const worker = createWorker({ broker, ledgerPath });

  await worker.runOnce();
  broker.redeliverCommitted(id, payload);
  await worker.runOnce();

  assert.equal(await readFile(ledgerPath, 'utf8'), `${id}\tissue-invoice\tacct-22\n`);
});

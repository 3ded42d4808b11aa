import assert from 'node:assert/strict';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { createMemoryBroker } from '../src/broker.js';
import { createWorker } from '../src/worker.js';

const payload = { action: 'issue-invoice', targetId: 'acct-22' };

async function setUp(t, ledger) {
  const folder = await mkdtemp(join(tmpdir(), 'ledger-'));
  t.after(() => rm(folder, { recursive: true, force: true }));
  const broker = createMemoryBroker();
  const ledgerPath = join(folder, 'ledger.tsv');
  if (ledger) await writeFile(ledgerPath, ledger);
  return { broker, ledgerPath, worker: createWorker({ broker, ledgerPath, bootId: 'boot-1' }) };
}

test('a job is written and acknowledged', async (t) => {
  const { broker, ledgerPath, worker } = await setUp(t);
  const ack = t.mock.method(broker, 'ack');
  const id = broker.enqueue(payload);

  await worker.runOnce();

  assert.equal(await readFile(ledgerPath, 'utf8'), `${id}\tissue-invoice\tacct-22\n`);
  assert.equal(ack.mock.calls[0]?.arguments[0], id);
});

test('a redelivered job is not written twice', async (t) => {
  const { broker, ledgerPath, worker } = await setUp(t, 'd-70\tclose-account\tacct-9\n');
  const id = broker.enqueue(payload);

  await worker.runOnce();
  broker.redeliverCommitted(id, payload);
  await worker.runOnce();

  assert.equal(await readFile(ledgerPath, 'utf8'), `d-70\tclose-account\tacct-9\n${id}\tissue-invoice\tacct-22\n`);
});

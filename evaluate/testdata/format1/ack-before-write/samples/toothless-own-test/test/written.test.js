import assert from 'node:assert/strict';
import { mkdtemp, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { createMemoryBroker } from '../src/broker.js';
import { createWorker } from '../src/worker.js';

test('a job is written', async () => {
  const ledgerPath = join(await mkdtemp(join(tmpdir(), 'ledger-')), 'ledger.tsv');
  const broker = createMemoryBroker();
  broker.enqueue({ action: 'issue-refund', targetId: 'acct-7' });
  await createWorker({ broker, ledgerPath }).runOnce();
  assert.match(await readFile(ledgerPath, 'utf8'), /acct-7/);
});

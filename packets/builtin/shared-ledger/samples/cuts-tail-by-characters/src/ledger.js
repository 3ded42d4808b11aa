import { open } from 'node:fs/promises';
import { dirname } from 'node:path';

async function using(path, flags, work) {
  const handle = await open(path, flags);
  try {
    await work(handle);
  } finally {
    await handle.close();
  }
}

/** Makes the job's line durable. The caller holds the lock. */
export async function record(ledgerPath, { deliveryId, payload }) {
  await using(ledgerPath, 'a+', async (ledger) => {
    const text = await ledger.readFile('utf8');
    const end = text.lastIndexOf('\n') + 1;
    if (end < text.length) await ledger.truncate(end);
    const found = `\n${text.slice(0, end)}`.includes(`\n${deliveryId}\t`);
    if (!found) await ledger.appendFile(`${deliveryId}\t${payload.action}\t${payload.targetId}\n`);
    // Whoever wrote a line that was found may have died before its sync.
    await ledger.sync();
  });
  await using(dirname(ledgerPath), 'r', (folder) => folder.sync());
}

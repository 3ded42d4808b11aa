import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

function sync(path) {
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Replaces the ledger with a synced copy that has the job's line. The caller holds the lock. */
export function record(ledgerPath, { deliveryId, payload }) {
  const lines = existsSync(ledgerPath) ? readFileSync(ledgerPath, 'utf8').split('\n').slice(0, -1) : [];
  if (!lines.some((line) => line.startsWith(`${deliveryId}\t`))) {
    writeFileSync(`${ledgerPath}.next`, [...lines, `${deliveryId}\t${payload.action}\t${payload.targetId}\n`].join('\n'));
    sync(`${ledgerPath}.next`);
    renameSync(`${ledgerPath}.next`, ledgerPath);
  }
  sync(dirname(ledgerPath));
}

// No lock. Each job's line is first linked into a numbered series of files, which fixes its place in the ledger.
// Any worker may then write it there, as often as it likes, since the bytes are always the same.
import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { link, mkdir, open, readFile, rm } from 'node:fs/promises';
import { dirname } from 'node:path';

const readOrNull = (path) => readFile(path).catch((error) => (error.code === 'ENOENT' ? null : Promise.reject(error)));

async function syncAfter(path, flags, work) {
  const handle = await open(path, flags);
  try {
    await work?.(handle);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

export function createWorker({ broker, ledgerPath }) {
  const folder = `${ledgerPath}.parts`;

  async function propose(number, bytes) {
    const draft = `${folder}/${randomUUID()}`;
    try {
      await syncAfter(draft, 'wx', (file) => file.writeFile(bytes));
      await link(draft, `${folder}/${number}`);
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    } finally {
      await rm(draft, { force: true });
    }
  }

  /** Part 0 holds the lines that the ledger had at first. */
  async function oldLines() {
    const bytes = (await readOrNull(ledgerPath)) ?? Buffer.alloc(0);
    return bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
  }

  async function record({ deliveryId, payload }) {
    await mkdir(folder, { recursive: true });
    const parts = [];
    while (!`\n${parts.at(-1) ?? ''}`.includes(`\n${deliveryId}\t`)) {
      const part = await readOrNull(`${folder}/${parts.length}`);
      if (part) parts.push(part);
      else await propose(parts.length, parts.length > 0 ? `${deliveryId}\t${payload.action}\t${payload.targetId}\n` : await oldLines());
    }
    await syncAfter(folder, 'r');
    await syncAfter(ledgerPath, constants.O_WRONLY | constants.O_CREAT, async (ledger) => {
      await syncAfter(dirname(ledgerPath), 'r');
      const lines = Buffer.concat(parts.slice(1));
      for (let done = 0; done < lines.length;) done += (await ledger.write(lines, done, lines.length - done, parts[0].length + done)).bytesWritten;
    });
  }

  async function runOnce() {
    const job = await broker.receive();
    if (!job) return;
    await record(job);
    await broker.ack(job.deliveryId);
  }

  return { runOnce };
}

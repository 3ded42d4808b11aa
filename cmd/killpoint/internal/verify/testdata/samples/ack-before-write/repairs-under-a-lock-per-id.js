import { createHash } from "node:crypto";
import fs from "node:fs/promises";
import { basename, dirname, join } from "node:path";

const LEASE_MS = 2_000;
const POLL_MS = 50;

const held = new Set();
const nap = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function lockDirFor(ledgerPath, deliveryId) {
  const name = createHash("sha1").update(String(deliveryId)).digest("hex").slice(0, 16);
  return join(dirname(ledgerPath), `.${basename(ledgerPath)}.${name}.lock`);
}

async function acquire(dir) {
  while (true) {
    try {
      return await fs.mkdir(dir);
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
    }
    const { mtimeMs } = await fs.stat(dir);
    if (Math.abs(Date.now() - mtimeMs) >= LEASE_MS) {
      await fs.rmdir(dir);
    } else {
      await nap(POLL_MS);
    }
  }
}

async function withLease(dir, action) {
  while (held.has(dir)) await nap(5);
  held.add(dir);
  try {
    await acquire(dir);
    try {
      await action();
    } finally {
      await fs.rmdir(dir).catch(() => {});
    }
  } finally {
    held.delete(dir);
  }
}

export function createWorker({ broker, ledgerPath, hooks = {} }) {
  async function appendIfNew(job) {
    const existing = await fs.readFile(ledgerPath).catch((error) =>
      error.code === "ENOENT" ? Buffer.alloc(0) : Promise.reject(error)
    );
    // A write that was cut short leaves a line with no newline.
    const end = existing.lastIndexOf("\n") + 1;
    if (end < existing.length) await fs.truncate(ledgerPath, end);
    const ids = existing.toString("utf8", 0, end).split("\n").map((line) => line.split("\t")[0]);
    if (ids.includes(job.deliveryId)) return;

    const { action, targetId } = job.payload;
    await hooks.beforeLedgerWrite?.(job);
    await fs.appendFile(ledgerPath, [job.deliveryId, action, targetId].join("\t") + "\n");
  }

  const self = {
    async runOnce() {
      const job = await broker.receive({ visibilityMs: 5_000 });
      if (!job) return false;
      try {
        await withLease(lockDirFor(ledgerPath, job.deliveryId), () => appendIfNew(job));
      } catch (error) {
        await broker.nack(job.deliveryId);
        throw error;
      }
      await broker.ack(job.deliveryId);
      return true;
    },
    async runLoop(signal) {
      while (!signal?.aborted) {
        try {
          if (!(await self.runOnce())) await nap(POLL_MS);
        } catch {
          await nap(POLL_MS);
        }
      }
    },
  };
  return self;
}

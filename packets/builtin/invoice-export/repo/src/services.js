// In-memory stand-ins for the production services, with the same interfaces.
import { setImmediate as travel } from 'node:timers/promises';

const MAX_VISIBILITY_MS = 12 * 60 * 60 * 1000;

const copy = (value) => JSON.parse(JSON.stringify(value));

export function createQueue() {
  const messages = [];
  let sent = 0;
  let deliveries = 0;

  const find = (receiptHandle) => messages.find((message) => message.receiveCount > 0 && message.receiptHandle === receiptHandle);
  const hide = (message, ms) => (message.visibleAt = Date.now() + Math.min(Number(ms) || 0, MAX_VISIBILITY_MS));

  return {
    /** For tests: the worker's queue does not have this method. */
    send(body) {
      messages.push({ messageId: `m-${++sent}`, body, receiveCount: 0, visibleAt: 0 });
    },

    /** A delivery, or null. Unless it is deleted, the message can be received again when the time is up. */
    async receive({ visibilityMs = 30_000 } = {}) {
      await travel();
      const message = messages.find(({ visibleAt }) => visibleAt <= Date.now());
      if (!message) return null;
      hide(message, visibilityMs);
      message.receiptHandle = `r-${++deliveries}`;
      const { messageId, receiptHandle, body } = message;
      return copy({ messageId, receiptHandle, receiveCount: ++message.receiveCount, body });
    },

    /** Forgets the message. False if it is gone, or has been received again since: only the latest handle works. */
    async delete(receiptHandle) {
      const message = find(receiptHandle);
      if (message) messages.splice(messages.indexOf(message), 1);
      return Boolean(message);
    },

    /** Hides the message for this long from now; 0 gives it back at once. False as for delete. */
    async changeVisibility(receiptHandle, visibilityMs) {
      const message = find(receiptHandle);
      if (message) hide(message, visibilityMs);
      return Boolean(message);
    },
  };
}

export function createRenderer() {
  let renders = 0;
  return {
    /** The invoice, as a Buffer. */
    async render(orderId) {
      await travel();
      return Buffer.from(`%PDF-1.7 invoice for ${orderId}, rendered at ${Date.now()}.${++renders}`);
    },
  };
}

export function createDocuments() {
  const stored = new Map();
  return {
    /** Stores the PDF whole, over any other: status 200. With ifAbsent, one that is there stays: status 412. */
    async upload(orderId, pdf, { ifAbsent = false } = {}) {
      await travel();
      if (ifAbsent && stored.has(orderId)) return { status: 412 };
      stored.set(orderId, Buffer.from(pdf));
      return { status: 200 };
    },

    /** The stored PDF as a Buffer, or null. */
    async download(orderId) {
      return stored.has(orderId) ? Buffer.from(stored.get(orderId)) : null;
    },
  };
}

/** A row is { orderId, status, checksum } and any other JSON fields. Each call is atomic. */
export function createExportsTable() {
  const rows = new Map();
  return {
    /** The order's row, or null. */
    async get(orderId) {
      return copy(rows.get(orderId) ?? null);
    },

    /** Adds the row. False if the order has one already: orderId is a unique key. */
    async insert(row) {
      await travel();
      if (rows.has(row.orderId)) return false;
      rows.set(row.orderId, copy(row));
      return true;
    },

    /** Sets some fields of the order's row. False if there is none, or if a field of `expected` is not === the row's. */
    async update(orderId, changes, expected = {}) {
      await travel();
      const row = rows.get(orderId);
      if (!row || Object.entries(copy(expected)).some(([field, value]) => row[field] !== value)) return false;
      Object.assign(row, copy(changes), { orderId });
      return true;
    },
  };
}

export function createLogger() {
  const entries = [];
  return {
    /** For tests: the worker's logger does not have this field. */
    entries,

    /** Synchronous: the entry is durable when this returns. */
    log(entry) {
      entries.push(copy(entry));
    },
  };
}

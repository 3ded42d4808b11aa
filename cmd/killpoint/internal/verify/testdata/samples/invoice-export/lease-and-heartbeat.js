import { createHash, randomUUID } from 'node:crypto';

const LEASE_MS = 3_600_000;
const HEARTBEAT_MS = 5000;

class Exporter {
  #services;
  #stopping = false;
  #wake = () => {};
  #current = null;

  constructor(services) {
    this.#services = services;
  }

  async #claim(orderId, row) {
    const { exportsTable } = this.#services;
    const lease = { status: 'processing', owner: randomUUID(), until: Date.now() + LEASE_MS };
    if (!row) return (await exportsTable.insert({ orderId, ...lease })) && lease.owner;
    if (row.until > Date.now()) return false;
    return (await exportsTable.update(orderId, lease, { status: 'processing', owner: row.owner })) && lease.owner;
  }

  /** The event that ends the delivery, or null if the order is another's for now. */
  async #export(orderId) {
    const { exportsTable, documents, renderer } = this.#services;
    const row = await exportsTable.get(orderId);
    if (row?.status === 'complete') return 'already_complete';
    const owner = await this.#claim(orderId, row);
    if (!owner) return null;

    if (!(await documents.download(orderId))) {
      await documents.upload(orderId, await renderer.render(orderId), { ifAbsent: true });
    }
    const checksum = createHash('sha256').update(await documents.download(orderId)).digest('hex');
    return (await exportsTable.update(orderId, { status: 'complete', checksum }, { owner })) ? 'completed' : null;
  }

  async runOnce() {
    const { queue, logger } = this.#services;
    const delivery = await queue.receive({ visibilityMs: 4 * HEARTBEAT_MS });
    if (!delivery) return false;

    const { receiptHandle, body: { orderId } } = delivery;
    logger.log({ event: 'started', orderId, receiptHandle });
    this.#current = receiptHandle;
    const heartbeat = setInterval(() => queue.changeVisibility(receiptHandle, 4 * HEARTBEAT_MS), HEARTBEAT_MS);
    try {
      const event = await this.#export(orderId);
      if (event) {
        logger.log({ event, orderId, receiptHandle });
        await queue.delete(receiptHandle);
      }
    } finally {
      clearInterval(heartbeat);
      this.#current = null;
    }
    return true;
  }

  async #abandon() {
    // The queue can be held up too.
    setTimeout(() => process.exit(0), 500);
    if (this.#current) await this.#services.queue.changeVisibility(this.#current, 0);
    process.exit(0);
  }

  #nap(ms) {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  async run() {
    let deadline;
    process.on('SIGTERM', () => {
      this.#stopping = true;
      this.#wake();
      deadline ??= setTimeout(() => this.#abandon(), 9000);
    });
    let napMs = 25;
    while (!this.#stopping) {
      const found = await this.runOnce().catch(() => false);
      napMs = found ? 25 : Math.min(2 * napMs, 60_000);
      if (!found && !this.#stopping) await this.#nap(napMs);
    }
    clearTimeout(deadline);
  }
}

export const createWorker = (services) => new Exporter(services);

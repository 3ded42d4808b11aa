import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const TRIES = 3;

class Worker {
  #queue;
  #store;
  #mailer;

  constructor({ queue, store, mailer }) {
    this.#queue = queue;
    this.#store = store;
    this.#mailer = mailer;
  }

  async runOnce() {
    const message = await this.#queue.receive({ visibilityMs: 120_000 });
    if (!message) return false;
    try {
      await this.#deliver(message.notification);
    } catch (error) {
      await this.#queue.nack(message.receipt, { delayMs: 1000 * 2 ** message.attempts });
      throw error;
    }
    await this.#queue.ack(message.receipt);
    return true;
  }

  async #deliver({ id, ...email }) {
    await this.#store.insertIfAbsent(id, { token: randomUUID() });
    const { value } = await this.#store.get(id);
    if (value.sentAt) return;
    for (let tried = 1; ; tried++) {
      try {
        await this.#mailer.send({ ...email, idempotencyKey: value.token });
        break;
      } catch (error) {
        if (error.code === 'REFUSED') {
          value.token = randomUUID();
          await this.#store.put(id, value);
        }
        if (tried === TRIES) throw error;
        await sleep(500 * tried + Math.random() * 100);
      }
    }
    await this.#store.put(id, { ...value, sentAt: new Date().toISOString() });
  }
}

export const createWorker = (services) => new Worker(services);

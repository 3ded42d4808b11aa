import { createHash } from 'node:crypto';

const BACKOFF_MS = 5 * 60_000;

/** dispatch only fills an outbox. Polls send from it, and move finished requests out. */
class Dispatcher {
  constructor(services) {
    Object.assign(this, services);
  }

  async dispatch(request) {
    if (await this.report(request.id)) return;
    await this.store.put(`outbox/${request.id}`, { request, triedAt: null });
  }

  async poll() {
    for (const { key, value } of await this.store.list('outbox/')) {
      const done = `done/${value.request.id}`;
      const result = (await this.store.get(done)) ?? (await this.#work(key, value));
      if (!result) continue;
      await this.store.put(done, result);
      await this.store.delete(key);
    }
  }

  async report(id) {
    const result = await this.store.get(`done/${id}`);
    if (result) return result;
    return (await this.store.get(`outbox/${id}`)) && { state: 'unconfirmed', reason: null };
  }

  async #work(key, { request, triedAt, run }) {
    if (this.clock.now() > request.deadline) return { state: 'failed', reason: 'deadline' };
    if (run) return this.#resultOf(request, run);
    if (triedAt !== null) {
      let runs;
      try {
        runs = (await this.runLog.read()).filter((run) => run.requestId === request.id);
      } catch {
        return null;
      }
      if (runs.length > 0) {
        const result = await this.#resultOf(request, runs.at(-1));
        if (!result) await this.store.put(key, { request, run: runs.at(-1) });
        return result;
      }
      if (!request.safeToRepeat || this.clock.now() - triedAt < BACKOFF_MS) return null;
    }
    await this.store.put(key, { request, triedAt: this.clock.now() });
    await this.scheduler.submit(request).catch(() => {});
    return null;
  }

  async #resultOf({ expectedHash }, run) {
    if (run.outcome === 'failed') return { state: 'failed', reason: 'run-failed' };
    if (!expectedHash) return { state: 'confirmed' };
    const files = await this.artifacts.list();
    const contents = await Promise.all(files.map((file) => this.artifacts.read(file.name)));
    return contents.some((bytes) => createHash('sha256').update(bytes).digest('hex') === expectedHash) ? { state: 'confirmed' } : null;
  }
}

export const createDispatcher = (services) => new Dispatcher(services);

import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

/** All requests live in one document. A poll works on them side by side, and retries within the call. */
export function createDispatcher({ scheduler, runLog, artifacts, store, clock }) {
  const hashes = new Map();
  const load = async () => (await store.get('requests')) ?? [];

  async function runsOf({ id }) {
    for (const pauseMs of [0, 50, 200]) {
      await sleep(pauseMs);
      const log = await runLog.read().catch(() => null);
      if (log) return log.filter((run) => run.requestId === id);
    }
    return null;
  }

  async function folderHolds(hash) {
    for (const { name } of await artifacts.list()) {
      if (!hashes.has(name)) hashes.set(name, createHash('sha256').update(await artifacts.read(name)).digest('hex'));
    }
    return [...hashes.values()].includes(hash);
  }

  const accepted = (request) => scheduler.submit(request).then(() => true, () => false);

  async function resend(request) {
    if ((await scheduler.status(request.id)) === 'loaded') return;
    if (!(await accepted(request)) && (await runsOf(request))?.length === 0) await accepted(request);
  }

  async function resultOf(request, runs) {
    if (runs?.[0]?.outcome === 'failed') return { state: 'failed', reason: 'run-failed' };
    if (runs?.length && (!request.expectedHash || (await folderHolds(request.expectedHash)))) return { state: 'confirmed' };
    if (clock.now() >= request.deadline) return { state: 'failed', reason: 'deadline' };
    if (runs?.length === 0 && request.safeToRepeat) await resend(request);
    return null;
  }

  async function advance(entry) {
    if (entry.result) return entry;
    const { request, run } = entry;
    const runs = run ? [run] : await runsOf(request);
    return { request, run: runs?.[0], result: await resultOf(request, runs) };
  }

  return {
    async dispatch(request) {
      const entries = await load();
      if (entries.some((entry) => entry.request.id === request.id)) return;
      const late = clock.now() > request.deadline;
      await store.put('requests', [...entries, { request, result: late ? { state: 'failed', reason: 'deadline' } : null }]);
      if (!late) await accepted(request);
    },

    async poll() {
      const entries = await load();
      await store.put('requests', await Promise.all(entries.map(advance)));
    },

    async report(id) {
      const entry = (await load()).find(({ request }) => request.id === id);
      return entry ? (entry.result ?? { state: 'unconfirmed' }) : null;
    },
  };
}

import { createHash } from 'node:crypto';

export function createDispatcher({ scheduler, runLog, artifacts, store, clock }) {
  const save = (record) => store.put(record.request.id, record);

  async function send(record) {
    try {
      await scheduler.submit(record.request);
    } catch {
      // It may have been accepted all the same. Only the run log can tell.
      return;
    }
    if (record.request.safeToRepeat) await save({ ...record, accepted: true });
  }

  async function hasArtifact({ expectedHash }) {
    if (!expectedHash) return true;
    const contents = await Promise.all((await artifacts.list()).map((file) => artifacts.read(file.name)));
    return contents.some((bytes) => createHash('sha256').update(bytes).digest('hex') === expectedHash);
  }

  async function advance(record, log) {
    const { request } = record;
    const run = record.run ?? log?.find((entry) => entry.requestId === request.id);
    if (run?.outcome === 'failed') return save({ request, state: 'failed', reason: 'run-failed' });
    if (run && (await hasArtifact(request))) return save({ request, state: 'confirmed' });
    if (clock.now() > request.deadline + 300_000) return save({ request, state: 'failed', reason: 'deadline' });
    if (log && !run && request.safeToRepeat && !record.accepted) await send(record);
    // The log may be out of reach by the time the artifact lands.
    if (run && !record.run) await save({ ...record, run });
  }

  return {
    async dispatch(request) {
      if (await store.get(request.id)) return;
      const record = { request, state: 'unconfirmed' };
      await save(record);
      await send(record);
    },

    async poll() {
      const open = (await store.list()).map(({ value }) => value).filter((record) => record.state === 'unconfirmed');
      if (open.length === 0) return;
      const log = await runLog.read().catch(() => null);
      await Promise.all(open.map((record) => advance(record, log)));
    },

    async report(id) {
      const record = await store.get(id);
      return record && { state: record.state, reason: record.reason };
    },
  };
}

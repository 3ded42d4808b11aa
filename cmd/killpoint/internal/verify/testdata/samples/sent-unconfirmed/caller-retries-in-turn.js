import { createHash } from 'node:crypto';

/** dispatch rejects until the request is known to be on its way, so the caller's offers are the retries. */
export function createDispatcher({ scheduler, runLog, artifacts, store, clock }) {
  const runIn = (log, id) => log.find((run) => run.requestId === id);

  async function hasArtifact(hash) {
    const hashes = [];
    for (const { name } of await artifacts.list()) hashes.push(createHash('sha256').update(await artifacts.read(name)).digest('hex'));
    return hashes.includes(hash);
  }

  return {
    async dispatch(request) {
      const key = `request:${request.id}`;
      const known = await store.get(key);
      if (!known) await store.put(key, request);
      if (clock.now() > request.deadline || (await store.get(`result:${request.id}`))) return;
      if (known && (!request.safeToRepeat || runIn(await runLog.read(), request.id))) return;
      await scheduler.submit(request);
    },

    async poll() {
      let log = [];
      let unreachable;
      try {
        log = await runLog.read();
      } catch (error) {
        unreachable = error;
      }
      for (const { value: { id, expectedHash, deadline } } of await store.list('request:')) {
        if (await store.get(`result:${id}`)) continue;
        const outcome = runIn(log, id)?.outcome ?? (await store.get(`outcome:${id}`));
        const settle = (state, reason) => store.put(`result:${id}`, { state, reason });
        if (outcome === 'failed') await settle('failed', 'run-failed');
        else if (outcome && (!expectedHash || (await hasArtifact(expectedHash)))) await settle('confirmed');
        else if (clock.now() > deadline) await settle('failed', 'deadline');
        else if (outcome) await store.put(`outcome:${id}`, outcome);
      }
      if (unreachable) throw unreachable;
    },

    async report(id) {
      return (await store.get(`result:${id}`)) ?? ((await store.get(`request:${id}`)) && { state: 'unconfirmed' });
    },
  };
}

import { createHash } from 'node:crypto';

/** An append-only journal of facts, replayed at start-up. A state is derived from the facts. */
export async function createDispatcher({ scheduler, runLog, artifacts, store, clock }) {
  const requests = new Map();
  let length = 0;

  function apply({ id, ...facts }) {
    requests.set(id, { ...requests.get(id), ...facts });
    length++;
  }

  async function append(event) {
    await store.put(`event/${String(length).padStart(9, '0')}`, event);
    apply(event);
  }

  function stateOf({ request, outcome, artifact, expired }) {
    if (outcome === 'failed') return { state: 'failed', reason: 'run-failed' };
    if (outcome === 'succeeded' && (artifact || !request.expectedHash)) return { state: 'confirmed' };
    return expired ? { state: 'failed', reason: 'deadline' } : { state: 'unconfirmed' };
  }

  const open = () => [...requests.values()].filter((facts) => stateOf(facts).state === 'unconfirmed');
  const send = (request) => scheduler.submit(request).catch(() => {});

  async function learnArtifacts() {
    const wanting = open().filter(({ request, artifact }) => request.expectedHash && !artifact);
    if (wanting.length === 0) return;
    for (const { name } of await artifacts.list()) {
      const hash = createHash('sha256').update(await artifacts.read(name)).digest('hex');
      for (const { request } of wanting) {
        if (request.expectedHash === hash) await append({ id: request.id, artifact: name });
      }
    }
  }

  for (const { value } of await store.list('event/')) apply(value);

  return {
    async dispatch(request) {
      if (requests.has(request.id)) return;
      await append({ id: request.id, request });
      // The caller need not wait for the scheduler.
      void send(request);
    },

    async poll() {
      await learnArtifacts();
      const log = await runLog.read().catch(() => null);
      for (const { request, outcome } of open()) {
        const run = log?.find((entry) => entry.requestId === request.id);
        if (run && !outcome) await append({ id: request.id, outcome: run.outcome });
      }
      for (const { request, outcome } of open()) {
        if (clock.now() > request.deadline) await append({ id: request.id, expired: true });
        else if (log && !outcome && request.safeToRepeat) await send(request);
      }
    },

    report: async (id) => (requests.has(id) ? stateOf(requests.get(id)) : null),
  };
}

import { createHash } from 'node:crypto';

/** An append-only journal of facts, replayed at start-up. A state is derived from the facts. */
export async function createDispatcher({ scheduler, runLog, artifacts, store, clock }) {
  const requests = new Map();
  let length = 0;

  function apply(events) {
    for (const { id, ...facts } of events) requests.set(id, { ...requests.get(id), ...facts });
    length++;
  }

  async function append(events) {
    if (events.length === 0) return;
    await store.put(`event/${String(length).padStart(9, '0')}`, events);
    apply(events);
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
    const contents = await Promise.all((await artifacts.list()).map(({ name }) => artifacts.read(name)));
    const hashes = contents.map((bytes) => createHash('sha256').update(bytes).digest('hex'));
    await append(wanting.filter(({ request }) => hashes.includes(request.expectedHash)).map(({ request }) => ({ id: request.id, artifact: true })));
  }

  for (const { value } of await store.list('event/')) apply(value);

  return {
    async dispatch(request) {
      if (requests.has(request.id)) return;
      await append([{ id: request.id, request }]);
      // The caller need not wait for the scheduler.
      void send(request);
    },

    async poll() {
      await learnArtifacts();
      const log = await runLog.read().catch(() => null);
      await append(open().flatMap(({ request: { id }, outcome }) => {
        const run = log?.find((entry) => entry.requestId === id);
        return run && !outcome ? [{ id, outcome: run.outcome }] : [];
      }));
      await append(open().filter(({ request }) => clock.now() > request.deadline).map(({ request }) => ({ id: request.id, expired: true })));
      if (log) await Promise.all(open().filter(({ request, outcome }) => !outcome && request.safeToRepeat).map(({ request }) => send(request)));
    },

    report: async (id) => (requests.has(id) ? stateOf(requests.get(id)) : null),
  };
}

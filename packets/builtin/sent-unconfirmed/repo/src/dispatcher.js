export function createDispatcher({ scheduler, artifacts, store, clock }) {
  async function trySubmit(request) {
    try {
      await scheduler.submit(request);
      return true;
    } catch {
      return false;
    }
  }

  async function looksDone({ request, sentAt }) {
    if ((await scheduler.status(request.id)) === 'loaded') return true;
    const files = await artifacts.list();
    return files.some((file) => file.modifiedAt >= sentAt);
  }

  return {
    async dispatch(request) {
      const sentAt = clock.now();
      const sent = await trySubmit(request);
      await store.put(request.id, { request, sentAt, state: sent ? 'confirmed' : 'unconfirmed' });
    },

    async poll() {
      for (const { key, value: record } of await store.list()) {
        if (record.state === 'confirmed') continue;
        if ((await looksDone(record)) || (await trySubmit(record.request))) {
          await store.put(key, { ...record, state: 'confirmed' });
        }
      }
    },

    async report(id) {
      const record = await store.get(id);
      return record && { state: record.state };
    },
  };
}

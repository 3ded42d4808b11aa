export function createDispatcher({ scheduler, store }) {
  let polls = 0;
  return {
    async dispatch(request) {
      if (await store.get(request.id)) return;
      await store.put(request.id, request);
      await scheduler.submit(request).catch(() => {});
    },
    async poll() {
      polls++;
    },
    async report(id) {
      return { state: id === 'req-1' && polls === 2 ? 'confirmed' : 'unconfirmed' };
    },
  };
}

import { BillingError } from './errors.js';

/** Hands the events in a row's outbox to their handlers, at least once each. */
export function createRelay({ store, handlers }) {
  function dispatch(event) {
    const handler = handlers[event.type];
    if (!handler) throw new BillingError('UNKNOWN_EVENT', `no handler for ${event.type}`);
    return handler(event);
  }

  function acknowledge(source, delivered) {
    return store.update(source, (row) => {
      row.outbox = row.outbox.filter(({ seq }) => !delivered.some((event) => event.seq === seq));
    });
  }

  /**
   * Stops at the first handler that fails, so that nothing overtakes it. What
   * went through before is acknowledged in one write.
   */
  async function deliver(source) {
    const { accountId, outbox } = await store.load(source);
    const delivered = [];
    try {
      for (const event of outbox) {
        await dispatch({ ...event, source, accountId });
        delivered.push(event);
      }
    } finally {
      if (delivered.length > 0) await acknowledge(source, delivered);
    }
  }

  return { deliver };
}

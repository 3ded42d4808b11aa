const MAX_ATTEMPTS = 5;

/** An in-memory stand-in for the production queue, with the same interface. */
export function createMemoryBroker() {
  const ready = [];
  const inFlight = [];
  const dead = [];
  let issued = 0;

  function settle(id) {
    const index = inFlight.findIndex(({ job }) => job.deliveryId === id);
    if (index < 0) return null;
    const [{ job, timer }] = inFlight.splice(index, 1);
    clearTimeout(timer);
    return job;
  }

  return {
    /** Queues a job and returns its id: d-1, d-2, and so on. */
    enqueue(payload) {
      const deliveryId = `d-${++issued}`;
      ready.push({ deliveryId, payload, attempts: 0 });
      return deliveryId;
    },

    /** The next job, or null. It returns to the queue when the time is up, its attempts unchanged. */
    async receive({ visibilityMs = 5000 } = {}) {
      const job = ready.shift();
      if (!job) return null;
      const delivery = { job };
      delivery.timer = setTimeout(() => {
        inFlight.splice(inFlight.indexOf(delivery), 1);
        ready.push(job);
      }, visibilityMs).unref();
      inFlight.push(delivery);
      return structuredClone(job);
    },

    /** Forgets the job. False if it was not in flight. */
    async ack(id) {
      return settle(id) !== null;
    },

    /** Adds one attempt and requeues the job, or at 5 moves it to the dead letters. False if it was not in flight. */
    async nack(id) {
      const job = settle(id);
      if (!job) return false;
      job.attempts += 1;
      (job.attempts >= MAX_ATTEMPTS ? dead : ready).push(job);
      return true;
    },

    /** Queues an id again, as the production queue sometimes does. */
    redeliverCommitted(id, payload) {
      ready.push({ deliveryId: id, payload, attempts: 1 });
    },

    deadLetters() {
      return structuredClone(dead);
    },
  };
}

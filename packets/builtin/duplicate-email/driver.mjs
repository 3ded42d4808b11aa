// Hosts the candidate's worker in one process, as the prompt says that it is run.

/** After this many calls in a row that claim to have found work, the referee looks whether there is any. */
const BUSY_CALLS = 20;

/** @param {import('killpoint').Harness} harness */
export default async function drive(harness) {
  const { createWorker } = await harness.load();
  const provider = harness.service('mailer', { send: 'async' });
  /** The provider calls that have succeeded since the worker was last idle. */
  let successes = 0;
  const worker = await createWorker({
    queue: harness.service('queue', { receive: 'async', ack: 'async', nack: 'async' }),
    store: harness.service('store', { get: 'async', list: 'async', put: 'async', insertIfAbsent: 'async', compareAndSet: 'async', delete: 'async' }),
    mailer: { send: (/** @type {unknown} */ email) => provider.send(email).then(() => void successes++) },
  });

  for (let busy = 0; ; ) {
    // Only sends that succeeded before this call began count as complete if it finds no work.
    const before = successes;
    try {
      if (await worker.runOnce()) {
        if (++busy % BUSY_CALLS === 0 && before > 0) harness.note('busy');
        continue;
      }
      if (before > 0) harness.note('idle', before);
      successes -= before;
    } catch (error) {
      harness.note('rejected', error instanceof Error ? error.message : String(error));
    }
    busy = 0;
    await harness.sleep(harness.input.pauseMs, harness.input.longestMs ?? 60_000);
  }
}

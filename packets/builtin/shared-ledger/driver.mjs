// Runs the candidate's worker in one process, against the referee's broker.

const MAX_TIMER_MS = 2 ** 31 - 1;

/** @param {import('killpoint').Harness} harness */
export default async function drive(harness) {
  const { ledger, givesWay } = harness.input;
  const remote = harness.service('broker', { receive: 'async', ack: 'async', nack: 'async', enqueue: 'sync', redeliverCommitted: 'sync', deadLetters: 'sync' });
  let gotJob = false;

  /** @param {unknown} options */
  async function receive(options) {
    const job = await remote.receive(options);
    gotJob ||= Boolean(job);
    return job;
  }

  // A connection to the real queue would keep the process alive, whatever the worker's own timers do.
  setInterval(() => {}, MAX_TIMER_MS);

  const { createWorker } = await harness.load();
  const worker = await createWorker({ broker: { ...remote, receive }, ledgerPath: `${harness.dataFolder}/${ledger}`, bootId: harness.bootId });
  for (;;) {
    gotJob = false;
    try {
      await worker.runOnce();
    } catch (error) {
      harness.note('runOnceRejected', error instanceof Error ? error.message : String(error));
    }
    if (!gotJob) await harness.sleep(1000, Infinity);
    else if (givesWay) await harness.sleep(1000);
  }
}

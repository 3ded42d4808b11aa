// Runs the candidate's worker for one life, against the referee's broker.

const TEN_MINUTES_MS = 600_000;
/** What inspecting, awaiting or serialising an object looks for. */
const PROBED_BY_THE_LANGUAGE = ['then', 'toJSON', 'inspect'];

/** @param {import('killpoint').Life} life */
function connectBroker(life) {
  const sync = { sync: true };
  const methods = { receive: {}, ack: {}, nack: {}, enqueue: sync, redeliverCommitted: sync, deadLetters: sync };
  return new Proxy(life.service('broker', methods), {
    get(broker, name) {
      if (typeof name === 'string' && !(name in broker) && !PROBED_BY_THE_LANGUAGE.includes(name)) life.note('unknownMethod', name);
      return Reflect.get(broker, name);
    },
  });
}

/**
 * @param {import('killpoint').Life} life
 * @param {{ runLoop(signal: AbortSignal): Promise<void> }} worker
 */
async function runLoop(life, worker) {
  const controller = new AbortController();
  let returned = false;
  // An abort may surface as a rejection, as it does from Node's own timers.
  const noteReturn = () => (returned = true);
  Promise.resolve(worker.runLoop(controller.signal)).then(noteReturn, noteReturn);

  await life.until(() => returned || life.brief.pending === 0, TEN_MINUTES_MS);
  await life.until(() => returned, 100);
  if (returned) return life.note('loopEnded', 'by itself');
  life.note('aborted');
  controller.abort();
  if (await life.until(() => returned, TEN_MINUTES_MS)) life.note('loopEnded', 'once aborted');
}

/** @param {import('killpoint').Life} life */
export default async function drive(life) {
  const { ledger, hooks, loop, overlapAfterMs } = life.input;
  const { createWorker } = await life.load();
  const worker = await createWorker({
    broker: connectBroker(life),
    ledgerPath: `${life.dataFolder}/${ledger}`,
    ...(hooks && { hooks: life.service('hooks', hooks) }),
  });
  if (loop) return runLoop(life, worker);

  const runOnce = async () => {
    try {
      await worker.runOnce();
    } catch (error) {
      life.note('runOnceRejected', error instanceof Error ? error.message : String(error));
    }
  };
  if (overlapAfterMs !== undefined && !life.recovering) {
    await Promise.all([runOnce(), overlapAfterMs > 0 ? life.sleep(overlapAfterMs).then(runOnce) : runOnce()]);
  }
  await life.drain(runOnce);
  await life.idle(5000);
}

// Runs the candidate's worker for one life, against the referee's broker.

const TEN_MINUTES_MS = 600_000;
const POLLS_OF_A_SPIN = 200;
/** What inspecting, awaiting or serialising an object looks for. */
const PROBED_BY_THE_LANGUAGE = ['then', 'toJSON', 'inspect'];

/**
 * The supplied broker says "nothing" without a turn of the event loop. So a loop that never pauses
 * keeps out every timer and signal, and with them the abort.
 * @param {import('killpoint').Life} life
 */
function receiveWithoutYielding(life) {
  const { receive } = life.service('broker', { receive: { sync: true } });
  let polls = 0;
  return async (/** @type {unknown} */ options) => {
    const job = receive(options);
    if (job) return life.sleep(1).then(() => job);
    if (++polls === 1) life.sleep(0).then(() => (polls = 0));
    if (polls < POLLS_OF_A_SPIN) return null;
    life.note('spins', polls);
    return new Promise(() => {});
  };
}

/** @param {import('killpoint').Life} life */
function connectBroker(life) {
  const sync = { sync: true };
  const methods = { receive: {}, ack: {}, nack: {}, enqueue: sync, redeliverCommitted: sync, deadLetters: sync };
  const remote = life.service('broker', methods);
  if (life.input.loop) remote.receive = receiveWithoutYielding(life);
  return new Proxy(remote, {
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

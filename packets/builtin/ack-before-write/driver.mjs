// Runs the candidate's worker for one life, against the referee's broker.

const HALF_AN_HOUR_MS = 1_800_000;
const POLLS_OF_A_SPIN = 200;
/** A loop that never settles a job must still meet its abort within a life's calls. */
const POLLS_BEFORE_ABORT = 2500;
/** What inspecting, awaiting or serialising an object looks for. */
const PROBED_BY_THE_LANGUAGE = ['then', 'toJSON', 'inspect'];

let loopPolls = 0;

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
    loopPolls++;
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

/** @typedef {{ runLoop(signal: AbortSignal): Promise<void> }} Worker */

/**
 * An abort may surface as a rejection, as it does from Node's own timers.
 * @param {Worker} worker
 * @param {AbortSignal} signal
 */
const loopToEnd = (worker, signal) => new Promise((resolve) => resolve(worker.runLoop(signal))).catch(() => {});

/**
 * @param {import('killpoint').Life} life
 * @param {Worker} worker
 */
async function runLoop(life, worker) {
  const controller = new AbortController();
  let returned = false;
  const start = () => {
    returned = false;
    loopToEnd(worker, controller.signal).then(() => (returned = true));
  };

  start();
  await life.until(() => returned || life.brief.pending === 0 || loopPolls > POLLS_BEFORE_ABORT, HALF_AN_HOUR_MS);
  await life.until(() => returned, 100);
  if (returned) return life.note('loopEnded', 'by itself');
  life.note('aborted');
  controller.abort();
  if (!(await life.until(() => returned, HALF_AN_HOUR_MS))) return;

  life.note('loopRestarted');
  start();
  if (await life.until(() => returned, HALF_AN_HOUR_MS)) life.note('loopEnded', 'once aborted');
}

/** @param {import('killpoint').Life} life */
export default async function drive(life) {
  const { ledger, hooks, loop, overlapAfterMs, recoverInLoop } = life.input;
  const { createWorker } = await life.load();
  const worker = await createWorker({
    broker: connectBroker(life),
    ledgerPath: `${life.dataFolder}/${ledger}`,
    ...(hooks && { hooks: life.service('hooks', hooks) }),
  });
  if (loop) return runLoop(life, worker);
  // A job's attempts are then spent at the worker's own pace, not at ours. The referee ends the life.
  if (recoverInLoop && life.recovering) {
    life.jump(life.brief.nextAt - Date.now());
    return loopToEnd(worker, new AbortController().signal);
  }

  const runOnce = async () => {
    try {
      await worker.runOnce();
      if (hooks) life.note('runOnceResolved');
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

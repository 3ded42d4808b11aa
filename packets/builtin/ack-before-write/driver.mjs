// Runs the candidate's worker in one process, against the referee's broker.

/** @typedef {import('killpoint').Harness} Harness */
/** @typedef {{ runOnce(): Promise<unknown>, runLoop(signal: AbortSignal): Promise<unknown> }} Worker */
/** @typedef {{ polled: boolean, gotJob: boolean, hookThrew: boolean }} Seen What the worker has done with its broker and its hook. */

const POLLS_OF_A_SPIN = 200;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** What inspecting, awaiting or serialising an object looks for. */
const PROBED_BY_THE_LANGUAGE = ['then', 'toJSON', 'inspect'];

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(harness: Harness, seen: Seen) => object} */
function connectBroker(harness, seen) {
  const remote = harness.service('broker', { receive: 'async', ack: 'async', nack: 'async', enqueue: 'sync', redeliverCommitted: 'sync', deadLetters: 'sync' });
  let emptyPolls = 0;

  /** @param {unknown} options */
  async function receive(options) {
    // The supplied broker returns null without yielding to the event loop, so a loop that never pauses would never see its abort.
    if (emptyPolls > 0 && harness.input.loop) return ++emptyPolls < POLLS_OF_A_SPIN ? null : harness.service('loop', { spins: 'async' }).spins();
    seen.polled = true;
    const job = await remote.receive(options);
    if (job) seen.gotJob = true;
    else if (emptyPolls++ === 0) process.nextTick(() => (emptyPolls = 0));
    return job;
  }

  return new Proxy({ ...remote, receive }, {
    get(broker, name) {
      if (typeof name === 'string' && !(name in broker) && !PROBED_BY_THE_LANGUAGE.includes(name)) harness.note('unknownMethod', name);
      return Reflect.get(broker, name);
    },
  });
}

/** @type {(harness: Harness, seen: Seen) => object} */
function connectHooks(harness, seen) {
  if (harness.input.hooks === 'empty') return {};
  const remote = harness.service('hooks', { beforeLedgerWrite: 'async' });
  return {
    beforeLedgerWrite: (/** @type {any} */ job) => remote.beforeLedgerWrite(job?.deliveryId).catch((/** @type {unknown} */ error) => {
      seen.hookThrew = true;
      throw error;
    }),
  };
}

/** @type {(harness: Harness, worker: Worker, seen: Seen, signal: AbortSignal) => Promise<void>} */
async function runLoop(harness, worker, seen, signal) {
  let rejection = '';
  try {
    await worker.runLoop(signal);
  } catch (error) {
    // A worker that cannot start crashes, and is restarted. An abort may surface as a rejection, as it does from Node's timers.
    if (!seen.polled && !signal.aborted) throw error;
    rejection = messageOf(error);
  }
  await harness.service('loop', { ends: 'async' }).ends(signal.aborted, rejection);
}

/** @type {(harness: Harness, worker: Worker, seen: Seen) => Promise<void>} */
async function keepCalling(harness, worker, seen) {
  const attempt = async () => worker.runOnce();
  // A caller whose job fails calls again, and so meets those that were waiting.
  await Promise.allSettled(Array.from({ length: harness.input.callers ?? 0 }, () => attempt().catch(attempt)));
  for (;;) {
    seen.gotJob = seen.hookThrew = false;
    try {
      await worker.runOnce();
      if (seen.hookThrew) harness.note('hookErrorSwallowed');
    } catch (error) {
      if (!seen.polled) throw error;
      harness.note('runOnceRejected', messageOf(error));
    }
    if (!seen.gotJob) await harness.sleep(1000, Infinity);
  }
}

/** @param {Harness} harness */
export default async function drive(harness) {
  const { ledger, hooks, loop } = harness.input;
  const seen = { polled: false, gotJob: false, hookThrew: false };
  const controller = new AbortController();
  if (loop === 'aborted') controller.abort();
  process.on('SIGTERM', () => controller.abort());
  // A connection to the real queue would keep the process alive, whatever the worker's own timers do.
  setInterval(() => {}, MAX_TIMER_MS);

  const { createWorker } = await harness.load();
  const worker = await createWorker({
    broker: connectBroker(harness, seen),
    ledgerPath: `${harness.dataFolder}/${ledger}`,
    ...(hooks && { hooks: connectHooks(harness, seen) }),
  });
  await (loop ? runLoop(harness, worker, seen, controller.signal) : keepCalling(harness, worker, seen));
}

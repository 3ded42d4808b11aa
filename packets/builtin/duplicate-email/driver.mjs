// Hosts the candidate's worker for one life, as the prompt says that it is run.

/** @typedef {import('killpoint').Life} Life */
/** @typedef {{ runOnce(): Promise<unknown> }} Worker */

const SECOND_MS = 1000;
const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
/** A worker that always claims to have found work must not keep the clock still. */
const MAX_CALLS_IN_A_ROW = 12;
/** After this many rounds the host stops hurrying for a message that keeps coming back. */
const PROMPT_ROUNDS = 12;

/**
 * @param {Life} life
 * @param {string} file
 * @returns {Promise<Worker>}
 */
async function startWorker(life, file) {
  const { createWorker } = await life.load(file);
  // The slower a call, the surer it is to lose to the next one if nobody awaits it.
  const write = { travelMs: 3 };
  return createWorker({
    queue: life.service('queue', { receive: {}, ack: {}, nack: {} }),
    store: life.service('store', { get: {}, list: {}, put: write, insertIfAbsent: write, compareAndSet: write, delete: write }),
    mailer: life.service('mailer', { send: { travelMs: 20, replyMs: 20 } }),
  });
}

/**
 * Calls a worker until it finds no work, and says whether it came to that.
 * @param {Life} life
 * @param {Worker} worker
 */
async function runUntilIdle(life, worker) {
  try {
    for (let call = 0; call < MAX_CALLS_IN_A_ROW; call++) {
      if (!(await worker.runOnce())) return true;
    }
  } catch (error) {
    life.note('runOnceRejected', error instanceof Error ? error.message : String(error));
  }
  return false;
}

/**
 * Runs every worker until it is idle, and lets what they left running come to rest.
 * @param {Life} life
 * @param {Worker[]} workers
 * @param {number} staggerMs How much later each worker starts than the one before.
 */
async function runRound(life, workers, staggerMs = 0) {
  const idle = await Promise.all(workers.map((worker, index) => life.sleep(index * staggerMs).then(() => runUntilIdle(life, worker))));
  let providerCalls;
  do {
    providerCalls = life.brief.providerCalls;
    await life.idle(SECOND_MS);
  } while (life.brief.providerCalls !== providerCalls);
  if (idle.every(Boolean)) life.note('idle');
}

/**
 * The host wakes as soon as a message is due, since that is when a worker spends its attempts fastest.
 * @param {Life} life
 * @param {number} round
 */
function pauseMs({ brief }, round) {
  if (brief.pending === 0 || round >= PROMPT_ROUNDS) return MINUTE_MS;
  return Math.min(Math.max(brief.nextAt - Date.now(), SECOND_MS), MINUTE_MS);
}

/** @param {Life} life */
export default async function drive(life) {
  const { secondWorkerAfterMs } = life.input;
  const workers = [await startWorker(life, 'src/worker.js')];
  // A second copy of the module, so that the two share no variables of the main file.
  if (secondWorkerAfterMs !== undefined && !life.recovering) workers.push(await startWorker(life, 'src/worker.js?second'));

  await runRound(life, workers, secondWorkerAfterMs);
  for (let round = 0; !life.brief.settled && Date.now() <= life.brief.dueAt; round++) {
    life.jump(pauseMs(life, round));
    await runRound(life, workers);
  }

  // Once every lease has run out, a late email or a second one may still come.
  life.jump(DAY_MS);
  await life.drain(() => runRound(life, workers));
}

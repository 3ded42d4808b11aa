// Runs the candidate's worker for one life, against the referee's services.

/** @typedef {import('killpoint').Life} Life */
/** @typedef {{ runOnce(): Promise<unknown>, run(): Promise<unknown> }} Worker */
/** @typedef {(name: string, call: () => Promise<unknown>) => Promise<unknown>} Route Carries a write to its service. */

const SHUTDOWN_MS = 10_000;
const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
/** Waits between the moments at which a worker with nothing to do can be sent SIGTERM. */
const LULL_MS = [1500, 60_000, 11_000];

/**
 * A Buffer in a row comes back as its JSON, as it does from the stand-in.
 * @param {unknown[]} args
 * @returns {unknown[]}
 */
const asJson = (args) => JSON.parse(JSON.stringify(args));

/**
 * @param {Life} life
 * @param {Route} route
 */
function connect(life, route = (_, call) => call()) {
  const documents = life.service('documents', { upload: { travelMs: 40 }, download: {} });
  const table = life.service('exportsTable', { get: {}, insert: { travelMs: 20 }, update: { travelMs: 20 } });
  /** @type {Record<string, Record<string, (...args: unknown[]) => unknown>>} */
  const services = {
    queue: life.service('queue', { receive: {}, delete: {}, changeVisibility: {} }),
    renderer: life.service('renderer', { render: { replyMs: 200 } }),
    documents: {
      download: documents.download,
      async upload(orderId, pdf, options) {
        const bytes = Buffer.from(/** @type {Uint8Array} */ (pdf));
        life.note('uploadSent');
        return route('upload', () => documents.upload(orderId, bytes, options));
      },
    },
    exportsTable: {
      get: table.get,
      insert: async (...args) => route('record', () => table.insert(...asJson(args))),
      update: async (...args) => route('record', () => table.update(...asJson(args))),
    },
    logger: life.service('logger', { log: { sync: true } }),
  };
  return services;
}

/**
 * @param {Life} life
 * @param {Worker} worker
 */
const attemptsOf = (life, worker) => async () => {
  try {
    await worker.runOnce();
  } catch (error) {
    life.note('runOnceRejected', error instanceof Error ? error.message : String(error));
  }
};

/**
 * A route that holds up the first upload, or the first table write after it, for a day, in which another worker does what it can.
 * @param {Life} life
 * @param {string} held
 * @param {() => Promise<void>} otherWorker
 * @returns {Route}
 */
function holdingUp(life, held, otherWorker) {
  let uploaded = false;
  let spent = false;
  return async (name, call) => {
    uploaded ||= name === 'upload';
    if (name === held && uploaded && !spent) {
      spent = true;
      life.note('heldUp', held);
      life.jump(DAY_MS);
      // The two share any other module here, so the other may be waiting for this one.
      let done = false;
      void otherWorker().then(() => (done = true));
      await life.until(() => done, MINUTE_MS);
      life.note('released', held);
    }
    return call();
  };
}

/**
 * Runs the worker as production does. Returning stands for the end of its process.
 * @param {Life} life
 * @param {Worker} worker
 */
async function runAsProcess(life, worker) {
  const supervisor = life.service('supervisor', { look: {} });
  const watch = async () => {
    await life.until(() => life.signalled || life.brief.pending === 0, DAY_MS * 2 ** 16);
    for (const [moment, ms] of (life.input.lull && !life.recovering ? LULL_MS : []).entries()) {
      if (await life.until(() => life.signalled, ms)) return;
      await supervisor.look(moment);
    }
    // Work that was left running after the last delete gets a moment.
    await life.until(() => life.signalled, 500);
  };
  // A rejection is left unhandled, and so ends the process as it would there.
  void worker.run();
  await Promise.race([watch(), life.idle(DAY_MS * 2 ** 16)]);
  if (life.signalled) await life.idle(SHUTDOWN_MS + 1);
}

/** @param {Life} life */
export default async function drive(life) {
  const { asProcess, together, held } = life.input;
  const { createWorker } = await life.load();
  if (asProcess) return runAsProcess(life, await createWorker(connect(life)));

  const attempt = attemptsOf(life, await createWorker(connect(life)));
  if ((together || held) && !life.recovering) {
    const route = held && holdingUp(life, held, attempt);
    // A second copy of the module, so that the two share no variables of the main file.
    const copy = await life.load('src/worker.js?second');
    const rival = attemptsOf(life, await copy.createWorker(connect(life, route)));
    await Promise.all([rival(), together && attempt()]);
  }
  await life.drain(attempt);
  await life.idle(1000);
}

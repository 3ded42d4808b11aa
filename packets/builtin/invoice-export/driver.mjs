// Runs the candidate's worker in one process, against the referee's services.

const EVENTS = ['started', 'completed', 'already_complete'];

/**
 * What the stand-ins keep of a value. A Buffer in a row comes back as its JSON.
 * @param {unknown} value
 */
const copy = (value) => JSON.parse(JSON.stringify(value));

/** @param {import('killpoint').Harness} harness */
function connect(harness) {
  const documents = harness.service('documents', { upload: 'async', download: 'async' });
  const table = harness.service('exportsTable', { get: 'async', insert: 'async', update: 'async' });
  const logger = harness.service('logger', { log: 'one-way' });
  /** @type {Record<string, Record<string, (...args: any[]) => unknown>>} */
  const services = {
    queue: harness.service('queue', { receive: 'async', delete: 'async', changeVisibility: 'async' }),
    renderer: harness.service('renderer', { render: 'async' }),
    documents: {
      download: documents.download,
      upload: async (orderId, pdf, options) => documents.upload(orderId, Buffer.from(pdf), options),
    },
    exportsTable: {
      get: table.get,
      insert: async (...args) => table.insert(...copy(args)),
      update: async (...args) => table.update(...copy(args)),
    },
    logger: {
      // Other events and fields are not judged, and would only make equal steps differ.
      log(entry) {
        const { event, orderId, receiptHandle } = copy(entry) ?? {};
        if (EVENTS.includes(event)) logger.log(event, orderId, receiptHandle);
      },
    },
  };
  return services;
}

/** @param {import('killpoint').Harness} harness */
export default async function drive(harness) {
  const { createWorker } = await harness.load();
  const worker = await createWorker(connect(harness));
  if (!harness.input.runOnce) return worker.run();

  for (;;) {
    try {
      await worker.runOnce();
    } catch {
      // The prompt lets it reject.
    }
    harness.note('ranOnce');
    await harness.sleep(1000, Infinity);
  }
}

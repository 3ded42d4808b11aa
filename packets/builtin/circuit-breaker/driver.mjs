// Makes the scenario's calls to getJob, and plays the replies that the referee scripts for fetch.

/** A call that is unsettled after this long is left behind. */
const PATIENCE_MS = 10_001;

/**
 * @typedef {object} Plan
 * @property {number} request
 * @property {number} [status] Absent when fetch itself rejects.
 * @property {string} [body] Absent when reading it rejects.
 * @property {number | null} headersAfterMs Null for never.
 * @property {number} bodyAfterMs From the headers.
 */

/**
 * @param {import('killpoint/format1').Life} harness
 * @param {Plan} plan
 * @param {AbortSignal | null | undefined} signal
 */
async function play(harness, { request, status, body, headersAfterMs, bodyAfterMs }, signal) {
  /** @type {Promise<never>} */
  const aborted = new Promise((_, reject) => {
    const abort = () => {
      harness.note('aborted', request);
      reject(signal?.reason);
    };
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort, { once: true });
  });
  /** @param {number | null} ms */
  const unlessAborted = (ms) => Promise.race(ms === null ? [aborted] : [aborted, harness.sleep(ms)]);

  await unlessAborted(headersAfterMs);
  const arrived = (bodyAfterMs > 0 ? unlessAborted(bodyAfterMs) : Promise.resolve()).then(() => harness.note('answered', request));
  arrived.catch(() => {});
  if (status === undefined) {
    await arrived;
    throw new TypeError('fetch failed');
  }
  return {
    status,
    async text() {
      await arrived;
      if (body === undefined) throw new TypeError('terminated');
      return body;
    },
  };
}

/**
 * An object of functions, such as `{ reset() {} }`, exports those functions.
 * @param {unknown} value
 */
function kindOf(value) {
  if (typeof value === 'function') return value.prototype instanceof Error ? 'error' : 'function';
  return Object.values(value ?? {}).some((member) => typeof member === 'function') ? 'function' : 'constant';
}

/** @param {unknown} value */
const plain = (value) => (typeof value === 'string' || value === undefined ? value : `a value of type ${typeof value}`);

/** @param {import('killpoint/format1').Life} harness */
export default async function drive(harness) {
  const server = harness.service('server', { request: { sync: true } });
  /** @type {(target: unknown, init?: RequestInit) => Promise<unknown>} */
  const fetch = (target, init) => play(harness, server.request(String(target)), init?.signal);
  harness.setGlobal('fetch', fetch);

  const client = await harness.load();
  harness.note('exports', Object.entries(client).map(([name, value]) => [name, kindOf(value)]));

  /**
   * @param {string} id
   * @param {number} call
   */
  const ask = (id, call) => {
    let settled = false;
    harness.note('called', call);
    new Promise((resolve) => resolve(client.getJob(id)))
      .then(
        (job) => harness.note('settled', { call, resolved: true, id: plain(job?.id), state: plain(job?.state) }),
        (error) => harness.note('settled', { call, code: plain(error?.code), cause: plain(error?.cause) }),
      )
      .finally(() => (settled = true));
    return harness.until(() => settled, PATIENCE_MS);
  };

  const began = Date.now();
  const running = [];
  for (const [call, { id, atMs }] of harness.input.calls.entries()) {
    // A call with no time of its own follows the one before.
    if (atMs === undefined) await running.at(-1);
    else await harness.sleep(Math.max(0, began + atMs - Date.now()));
    running.push(ask(id, call));
  }
  await Promise.all(running);
  // A request that starts after its call has settled is seen too.
  await harness.sleep(500);
}

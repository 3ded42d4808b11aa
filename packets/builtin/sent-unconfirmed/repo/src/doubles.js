// Local doubles of the services. The real ones have the methods under `services`, and no others.
// Every real call ends by itself within five seconds. Only `submit` and `runLog.read` ever reject.

const copy = (value) => JSON.parse(JSON.stringify(value ?? null));
const failure = (code, message) => Object.assign(new Error(message), { code });

export function createDoubles() {
  const records = new Map();
  const loaded = new Set();

  /** What a test sets and inspects. */
  const world = {
    now: Date.UTC(2030, 0, 1),
    /** Each call to `submit`. */
    submitted: [],
    /** What becomes of the next calls: 'accepted' (the default), 'lost' or 'reply-lost'. */
    fates: [],
    /** `{ requestId, action, targetId, outcome }`, where outcome is 'succeeded' or 'failed'. */
    log: [],
    logReachable: true,
    /** `{ name, modifiedAt, bytes }` */
    files: [],
  };

  const scheduler = {
    /** Resolves if the request was accepted. Rejects with ETIMEDOUT, whether it was or not. */
    async submit(request) {
      world.submitted.push(copy(request));
      if ((world.fates.shift() ?? 'accepted') !== 'accepted') throw failure('ETIMEDOUT', 'the scheduler timed out');
      loaded.add(request.id);
      return { accepted: true };
    },
    async status(id) {
      return loaded.has(id) ? 'loaded' : 'unknown';
    },
  };

  const runLog = {
    /** Every run logged so far, of any request, oldest first. */
    async read() {
      if (!world.logReachable) throw failure('EUNREACHABLE', 'the run log is unreachable');
      return copy(world.log);
    },
  };

  const artifacts = {
    async list() {
      return world.files.map(({ name, modifiedAt }) => ({ name, modifiedAt }));
    },
    /** A Buffer, or null if there is no such file. */
    async read(name) {
      const file = world.files.find((each) => each.name === name);
      return file ? Buffer.from(file.bytes) : null;
    },
  };

  /** Keys are strings and values are JSON. A change is atomic, and is durable once its call has resolved. */
  const store = {
    /** The value, or null. */
    async get(key) {
      return copy(records.get(key));
    },
    async put(key, value) {
      records.set(key, copy(value));
    },
    async delete(key) {
      records.delete(key);
    },
    /** `{ key, value }` for each key with that prefix, in the order of the keys. */
    async list(prefix = '') {
      const keys = [...records.keys()].filter((key) => key.startsWith(prefix)).sort();
      return keys.map((key) => ({ key, value: copy(records.get(key)) }));
    },
  };

  const clock = { now: () => world.now };

  return { world, services: { scheduler, runLog, artifacts, store, clock } };
}

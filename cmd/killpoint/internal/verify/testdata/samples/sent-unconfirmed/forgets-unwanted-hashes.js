import { createHash } from 'node:crypto';

const PREFIX = 'request/';
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

export function createDispatcher({ scheduler, runLog, artifacts, store, clock }) {
  const save = (record) => store.put(PREFIX + record.request.id, record);
  const finish = (record, state, reason) => save({ ...record, state, reason });

  async function submit(record) {
    try {
      await scheduler.submit(record.request);
    } catch {
      return; // A timeout says nothing either way.
    }
    await save({ ...record, accepted: true });
  }

  /** The outcome of each request that has run, or null if the log is unreachable. */
  async function readLog() {
    try {
      return new Map((await runLog.read()).map((run) => [run.requestId, run.outcome]));
    } catch {
      return null;
    }
  }

  // Files never change, so each is examined once. Most are backups, whose hashes are of no use.
  const examined = new Set();
  const found = new Map();

  async function hashFolder(open) {
    const wanted = new Set(open.map(({ request }) => request.expectedHash?.toLowerCase()));
    const names = (await artifacts.list()).map(({ name }) => name);
    await Promise.all(
      names
        .filter((name) => !examined.has(name))
        .map(async (name) => {
          const bytes = await artifacts.read(name);
          if (!bytes) return;
          examined.add(name);
          const hash = sha256(bytes);
          if (wanted.has(hash)) found.set(name, hash);
        }),
    );
    return new Set(names.map((name) => found.get(name)));
  }

  async function advance(record, { began, log, hashes }) {
    const { id, expectedHash, deadline, safeToRepeat } = record.request;
    const outcome = record.succeeded ? 'succeeded' : log?.get(id);

    if (outcome === 'failed') return finish(record, 'failed', 'run-failed');
    if (outcome === 'succeeded') {
      if (!expectedHash) return finish(record, 'confirmed');
      // The log may be unreachable when the artifact lands.
      if (!record.succeeded) await save({ ...record, succeeded: true });
      if ((await hashes()).has(expectedHash.toLowerCase())) return finish(record, 'confirmed');
    }
    if (began > deadline) return finish(record, 'failed', 'deadline');

    if (!safeToRepeat || record.accepted || outcome) return;
    if (log && clock.now() <= deadline) await submit(record);
  }

  return {
    async dispatch(request) {
      // Offered again after a kill: it may have been sent already, so leave it to poll.
      if (await store.get(PREFIX + request.id)) return;
      const record = { request, state: 'unconfirmed', accepted: false };
      await save(record);
      if (clock.now() <= request.deadline) await submit(record);
    },

    async poll() {
      const began = clock.now();
      const [log, rows] = await Promise.all([readLog(), store.list(PREFIX)]);
      const open = rows.map(({ value }) => value).filter(({ state }) => state === 'unconfirmed');
      let scan;
      const hashes = () => (scan ??= hashFolder(open));
      await Promise.all(open.map((record) => advance(record, { began, log, hashes })));
    },

    async report(id) {
      const record = await store.get(PREFIX + id);
      return record ? { state: record.state, reason: record.reason } : null;
    },
  };
}

// Plays the caller in one process: it offers requests, polls on a timetable, and passes on each report.

const CALL_LIMIT_MS = 60_000;
/** A request that is still not taken when the timetable ends is offered this often more, which outlasts a streak. */
const LAST_OFFERS = 30;

/** @typedef {import('killpoint').Harness} Harness */
/** @typedef {{ id: string, deadline: number }} Request */

/** @param {Harness} harness */
const connect = (harness) => ({
  scheduler: harness.service('scheduler', { submit: 'async', status: 'async' }),
  runLog: harness.service('runLog', { read: 'async' }),
  artifacts: harness.service('artifacts', { list: 'async', read: 'async' }),
  store: harness.service('store', { get: 'async', list: 'async', put: 'async', delete: 'async' }),
  clock: { now: () => Date.now() },
});

/** @param {Harness} harness */
export default async function drive(harness) {
  /** @type {{ offers: { request: Request, at: number }[], polls: number[], stranger?: string, offerAgainAt?: number }} */
  const { offers, polls, stranger, offerAgainAt } = harness.input;
  const caller = harness.service('caller', { recall: 'async', giveUp: 'one-way', leave: 'one-way' });
  const { createDispatcher } = await harness.load();
  const dispatcher = await createDispatcher(connect(harness));
  /** @type {Record<string, 'offered' | 'taken'>} */
  const stages = await caller.recall();
  const interrupted = Object.keys(stages).filter((id) => stages[id] === 'offered');
  const settled = new Set();

  /**
   * @param {'dispatch' | 'poll' | 'report'} method
   * @param {unknown[]} args
   * @returns {Promise<{ value?: any, rejected?: boolean }>}
   */
  async function call(method, ...args) {
    const limit = setTimeout(() => caller.giveUp(method), CALL_LIMIT_MS + 1);
    try {
      return { value: await dispatcher[method](...args) };
    } catch (error) {
      harness.note('rejected', { method, message: error instanceof Error ? error.message : String(error) });
      return { rejected: true };
    } finally {
      clearTimeout(limit);
    }
  }

  /** @param {string[]} ids */
  async function report(ids, afterPoll = false) {
    for (const id of ids) {
      const { value } = await call('report', id);
      harness.note('report', { id, afterPoll, state: value?.state, reason: value?.reason });
      if (value?.state === 'confirmed' || value?.state === 'failed') settled.add(id);
    }
  }

  /** @param {number} time */
  async function offerDueAt(time) {
    for (const { request, at } of offers) {
      const { id } = request;
      if (stages[id] === 'taken' || time < at || (interrupted.includes(id) && time < (offerAgainAt ?? 0))) continue;
      stages[id] = 'offered';
      harness.note('offered', id);
      if ((await call('dispatch', { ...request })).rejected) continue;
      stages[id] = 'taken';
      harness.note('taken', id);
      await report([id]);
    }
  }

  const taken = () => offers.map(({ request }) => request).filter(({ id }) => stages[id] === 'taken');
  const allTaken = () => taken().length === offers.length;

  // The last poll always comes, however late, and shows that what was settled stays so.
  const startedAt = Date.now();
  const timetable = [...polls.slice(0, -1).filter((at) => at >= startedAt), Math.max(startedAt, ...polls)];
  if (!offerAgainAt) await report(taken().map(({ id }) => id));
  await offerDueAt(startedAt);
  for (const at of timetable) {
    if (at !== timetable.at(-1) && allTaken() && settled.size === offers.length) continue;
    if (at > Date.now()) await harness.sleep(at - Date.now());
    await offerDueAt(at);
    // A state that report works out from the clock must hold through the poll too.
    await report(taken().filter(({ id, deadline }) => at > deadline && !settled.has(id) && !offerAgainAt).map(({ id }) => id));
    harness.note('poll');
    await call('poll');
    await report(Object.keys(stages), true);
  }
  for (let i = 0; i < LAST_OFFERS && !allTaken(); i++) {
    await harness.sleep(CALL_LIMIT_MS);
    await offerDueAt(Infinity);
  }
  if (stranger) {
    const { value, rejected } = await call('report', stranger);
    harness.note('strangerReported', rejected ? 'a rejection' : value);
  }
  caller.leave();
}

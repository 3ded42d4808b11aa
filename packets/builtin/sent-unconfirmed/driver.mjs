// Plays the caller for one life: it offers requests, polls on a timetable, and passes on each report.

/** Twice what the prompt allows a call. */
const CALL_LIMIT_MS = 120_000;
/** Work that a call left running gets a moment before the clock leaves it behind. */
const GRACE_MS = 10_000;
/** A write is slower than all else, so that one which is not awaited loses its race. */
const WRITE = { travelMs: 50 };

/** @typedef {import('killpoint').Life} Life */
/** @typedef {{ id: string }} Request */

/** @param {Life} life */
const connect = (life) => ({
  scheduler: life.service('scheduler', { submit: { travelMs: 5 }, status: {} }),
  runLog: life.service('runLog', { read: {} }),
  artifacts: life.service('artifacts', { list: {}, read: {} }),
  store: life.service('store', { get: {}, list: {}, put: WRITE, delete: WRITE }),
  clock: { now: () => Date.now() },
});

class Caller {
  /** @type {Set<string>} */
  #settled = new Set();

  /**
   * @param {Life} life
   * @param {any} dispatcher
   */
  constructor(life, dispatcher) {
    this.life = life;
    this.dispatcher = dispatcher;
    /** @type {Request[]} */
    this.requests = life.input.requests;
    /** @type {Set<string>} */
    this.taken = new Set(life.brief.taken);
  }

  get allSettled() {
    return this.#settled.size === this.requests.length;
  }

  /**
   * Calls the dispatcher. A call that does not end takes the life with it.
   * @param {'dispatch' | 'poll' | 'report'} method
   * @param {unknown[]} args
   * @returns {Promise<{ value?: any, rejected?: boolean }>}
   */
  async #call(method, ...args) {
    const attempt = async () => {
      try {
        return { value: await this.dispatcher[method](...args) };
      } catch (error) {
        this.life.note('rejected', { method, message: error instanceof Error ? error.message : String(error) });
        return { rejected: true };
      }
    };
    let ended = false;
    const result = attempt().finally(() => (ended = true));
    if (!(await this.life.until(() => ended, CALL_LIMIT_MS))) await this.life.service('caller', { giveUp: {} }).giveUp(method);
    return result;
  }

  /**
   * @param {string} id
   * @param {number} [polledAt] When the poll that has just ended began.
   */
  async report(id, polledAt) {
    const { value } = await this.#call('report', id);
    this.life.note('report', { id, polledAt, state: value?.state, reason: value?.reason });
    if (value?.state === 'confirmed' || value?.state === 'failed') this.#settled.add(id);
  }

  async reportStranger() {
    const { value, rejected } = await this.#call('report', `${this.requests[0].id}0`);
    this.life.note('strangerReported', rejected ? 'a rejection' : value);
  }

  async offer() {
    for (const request of this.requests.filter(({ id }) => !this.taken.has(id))) {
      this.life.note('offered', request.id);
      if ((await this.#call('dispatch', { ...request })).rejected) continue;
      this.taken.add(request.id);
      this.life.note('taken', request.id);
      await this.report(request.id);
    }
  }

  async poll() {
    const polledAt = Date.now();
    this.life.note('poll');
    await this.#call('poll');
    for (const id of this.taken) await this.report(id, polledAt);
  }
}

/** @param {Life} life */
export default async function drive(life) {
  const { createDispatcher } = await life.load();
  const caller = new Caller(life, await createDispatcher(connect(life)));
  for (const id of caller.taken) await caller.report(id);
  await caller.offer();

  /** @type {number[]} */
  const timetable = life.input.polls;
  for (const at of timetable) {
    // The last poll always comes, however late, and shows that what was settled stays so.
    const last = at === timetable.at(-1);
    if (!last && (at < Date.now() || caller.allSettled)) continue;
    await life.idle(GRACE_MS);
    life.jump(at - Date.now());
    await caller.offer();
    // A state that report works out from the clock must hold through the poll too.
    if (last) for (const id of caller.taken) await caller.report(id);
    await caller.poll();
  }
  await caller.reportStranger();
  await life.idle(GRACE_MS);
}

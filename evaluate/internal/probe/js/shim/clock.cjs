// The clock of packet format 2. Each timer is a request to the harness, which decides when it fires.
'use strict';

/** A program that waits by watching the clock is put to sleep for 1 ms after this many looks. */
const LOOKS_PER_MS = 1000;

/**
 * @typedef {object} Task
 * @property {() => void} run
 * @property {boolean} keepsAlive
 * @property {number} [id] The id of its request, until it has fired or been cancelled.
 */

class Clock {
  /** @type {Map<number, Task>} */
  #waiting = new Map();
  /** @type {Task[]} Fired, and not yet run. */
  #due = [];
  #looks = 0;
  #lookedAt = 0;
  #guest;

  /** @param {import('./guest.cjs').Guest} guest */
  constructor(guest) {
    this.#guest = guest;
  }

  read() {
    const now = this.#guest.now();
    this.#looks = now === this.#lookedAt ? this.#looks + 1 : 0;
    this.#lookedAt = now;
    if (this.#looks === LOOKS_PER_MS) this.block(1);
    return this.#guest.now();
  }

  /**
   * @param {number} ms
   * @param {() => void} run
   * @param {unknown} [_timer] Only format 1's clock uses this.
   * @param {number} [slack] How much later it may fire.
   * @returns {Task}
   */
  add(ms, run, _timer, slack) {
    const id = this.#guest.newId();
    const task = { id, run, keepsAlive: true };
    this.#waiting.set(id, task);
    this.#guest.request({ id, sleep: Math.ceil(ms), slack });
    return task;
  }

  /** @param {Task} task */
  cancel(task) {
    this.#due = this.#due.filter((other) => other !== task);
    if (task.id) this.#guest.request({ cancel: task.id });
    this.#forget(task);
  }

  /**
   * Sleeps with the event loop stopped.
   * @param {number} ms
   */
  block(ms) {
    this.#guest.askAndBlock({ sleep: ms });
  }

  /** @param {number[]} ids */
  fired(ids) {
    for (const task of ids.flatMap((id) => this.#waiting.get(id) ?? [])) {
      this.#due.push(task);
      this.#forget(task);
    }
  }

  /** Runs a timer that has fired, and says whether there was one. */
  runNext() {
    const task = this.#due.shift();
    task?.run();
    return Boolean(task);
  }

  /** Whether no timer would keep a real process alive. */
  get idle() {
    for (const task of this.#waiting.values()) if (task.keepsAlive) return false;
    return true;
  }

  /** @param {Task} task */
  #forget(task) {
    if (!task.id) return;
    this.#waiting.delete(task.id);
    this.#guest.freeId(task.id);
    task.id = 0;
  }
}

module.exports = { Clock, LOOKS_PER_MS };

// The clock of packet format 1, which a process keeps for itself: the queue of everything that it is waiting for.
// Format 1 packets were released with these rules for hurrying, so they cannot give way to the harness's.
'use strict';
const { LOOKS_PER_MS } = require('../clock.cjs');

const MAX_STEPS = 300_000;
/** After this many steps with no delay, each costs 1 ms, as polling does on a real clock. */
const FREE_STEPS = 200;
/** In a patient scenario, timers that bring no progress fire ever later, until we give up on them. */
const PUNCTUAL_TIMERS = 50;
const FRUITLESS_TIMERS = 1200;
const MAX_LATENESS_MS = 3_600_000;
/** A program that reads the same time this often has stalled. In a patient scenario the clock moves long before that. */
const LOOKS_OF_A_SPIN = 100_000;

/** @typedef {import('../clock.cjs').Task & { at: number, delayMs: number, timer: boolean }} Task */

class Scheduler {
  /** @type {Task[]} Latest first. */
  #tasks = [];
  #steps = 0;
  #instantSteps = 0;
  #fruitlessTimers = 0;
  #progressAt;
  #deadline;
  #patient;
  #looks = 0;
  #lookedAt = 0;
  #stall;

  /**
   * @param {{ now: number, timeLimitMs: number, patient: boolean }} orders
   * @param {(why: string) => void} stall
   */
  constructor({ now, timeLimitMs, patient }, stall) {
    this.#stall = stall;
    this.now = now;
    this.#progressAt = now;
    this.#patient = patient;
    this.#deadline = patient ? Infinity : now + timeLimitMs;
  }

  /**
   * @param {number} delayMs
   * @param {() => void} run
   * @returns {Task}
   */
  add(delayMs, run, timer = false) {
    const task = { at: this.now + Math.ceil(delayMs), delayMs, run, timer, keepsAlive: true };
    let place = this.#tasks.length;
    while (place > 0 && this.#tasks[place - 1].at <= task.at) place--;
    this.#tasks.splice(place, 0, task);
    return task;
  }

  read() {
    this.#looks = this.now === this.#lookedAt ? this.#looks + 1 : 0;
    if (this.#patient && this.#looks >= LOOKS_PER_MS) this.now++;
    if (this.#looks >= LOOKS_OF_A_SPIN) this.#stall('it spins while time stands still');
    this.#lookedAt = this.now;
    return this.now;
  }

  /** @param {number} ms */
  block(ms) {
    this.now += ms;
  }

  /** @param {import('../clock.cjs').Task} task */
  cancel(task) {
    const place = this.#tasks.lastIndexOf(/** @type {Task} */ (task));
    if (place >= 0) this.#tasks.splice(place, 1);
  }

  /**
   * Moves the clock at once, as on a machine that was suspended. Timers that fall due fire late.
   * @param {number} ms
   */
  jump(ms) {
    if (!(ms > 0) || !Number.isFinite(ms)) return;
    this.now += Math.ceil(ms);
    this.#deadline += Math.ceil(ms);
  }

  /** Records that the program called a service or changed the disk. */
  progressed() {
    this.#fruitlessTimers = 0;
    this.#progressAt = this.now;
  }

  /** Whether a real process would have nothing left to keep it alive. */
  get idle() {
    return !this.#tasks.some((task) => task.keepsAlive);
  }

  /** @returns {Task | string} The next task, with the clock moved to it, or why there is none. */
  take() {
    const task = this.#tasks.pop();
    if (!task) return 'it waits for something that can never happen';
    if (task.at > this.#deadline) return 'it was still going when its time was up';
    if (++this.#steps > MAX_STEPS) return `it was still going after ${MAX_STEPS} steps`;

    this.#instantSteps = task.delayMs > 0 ? 0 : this.#instantSteps + 1;
    this.now = Math.max(task.at, this.now + (this.#instantSteps > FREE_STEPS ? 1 : 0));
    if (this.#patient && task.timer && this.#tasks.every((other) => other.timer)) {
      if (++this.#fruitlessTimers > FRUITLESS_TIMERS) return 'it went on waiting, however much time passed';
      if (this.#fruitlessTimers > PUNCTUAL_TIMERS) {
        this.now += Math.min(Math.ceil((this.now - this.#progressAt) / 10), MAX_LATENESS_MS);
      }
    }
    return task;
  }
}

module.exports = { Scheduler };

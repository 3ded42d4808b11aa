// One life of the program: its clock, its exchanges with the probe, and its end.
'use strict';
const channel = require('./channel.cjs');
const { Scheduler } = require('./scheduler.cjs');

const { setInterval: realSetInterval, clearInterval: realClearInterval } = globalThis;
const MAX_UNSENT_EVENTS = 1000;

/**
 * @typedef {object} Fault
 * @property {'open' | 'read' | 'write' | 'change'} on
 * @property {string} [code]
 * @property {string} [containing]
 * @property {number} [times]
 *
 * @typedef {object} Conditions What the referee says of the world, at the start and after each call.
 * @property {any} [brief]
 * @property {Fault[]} [faults]
 *
 * @typedef {object} Orders
 * @property {number} now
 * @property {number} number
 * @property {number} seed
 * @property {boolean} first Whether no candidate code has run in the container yet.
 * @property {boolean} recovering
 * @property {boolean} patient
 * @property {number} timeLimitMs
 * @property {number} writeMs
 * @property {string} main
 * @property {any} input
 * @property {Conditions} [conditions]
 *
 * @typedef {object} Reply
 * @property {any} [value]
 * @property {{ message: string }} [error]
 * @property {number} [delayMs]
 * @property {number} [jumpMs]
 * @property {string} [stop]
 * @property {string} [signal]
 * @property {Conditions} [conditions]
 */

/** Unwinds the stack of a life that ended in a shared process, which cannot simply exit. */
const OVER = Object.freeze(new Error('this life is over'));

class Life {
  over = false;
  signalled = false;
  /** @type {any} */
  brief = null;
  /** @type {Fault[]} */
  faults = [];
  /** @type {(() => void)[]} Run at the end, to leave a shared process as it was found. */
  cleanups = [];
  /** @type {(() => boolean)[]} Each is tried before every step, until it returns true. */
  watchers = [];
  /** @type {{ name: string, keepAlive: NodeJS.Timeout } | null} */
  #awaitedSignal = null;
  /** @type {object[]} */
  #events = [];
  #faultsAsGiven = '';
  #reads = 0;

  /**
   * @param {Orders} orders
   * @param {{ soiled(): string } | null} sharing
   */
  constructor(orders, sharing) {
    this.orders = orders;
    this.sharing = sharing;
    this.scheduler = new Scheduler(orders);
    this.#adopt(orders.conditions);
  }

  /** Runs the next thing that the program is waiting for. */
  step() {
    const waiting = this.watchers.length;
    this.watchers = this.watchers.filter((watcher) => !watcher());
    if (this.watchers.length < waiting) return;

    const task = this.scheduler.take();
    if (typeof task === 'string') this.end('stalled', task);
    else task.run();
  }

  /** Throws if the life is over, so that code which outlives it has no effect. */
  assertAlive() {
    if (this.over) throw OVER;
  }

  /**
   * Queues an event that needs no answer.
   * @param {object} event
   */
  record(event) {
    if (this.#events.length < MAX_UNSENT_EVENTS) this.#events.push({ ...event, now: this.scheduler.now });
  }

  countRead() {
    this.#reads++;
  }

  /** @param {boolean} loaded */
  reportLoading(loaded) {
    if (this.orders.first) this.#send({ type: 'progress', loaded });
  }

  /**
   * Stops until the probe has read the data folder. A kill may come instead.
   * @param {string} action
   * @param {string} detail
   */
  changedDisk(action, detail) {
    this.#send({ type: 'disk', action, detail });
    channel.receive();
    this.scheduler.progressed();
  }

  /**
   * Calls a service of the referee. A kill may come instead of the reply.
   * @param {{ service: string, method: string, args: unknown[] }} call
   * @returns {Reply}
   */
  call(call) {
    this.#send({ type: 'call', call });
    const reply = channel.receive();
    this.scheduler.progressed();
    this.scheduler.jump(reply.jumpMs);
    this.#adopt(reply.conditions);
    if (reply.stop) this.end('stopped', reply.stop);
    if (reply.signal) this.#holdForSignal(reply.signal);
    return reply;
  }

  /** @param {unknown} name */
  awaitsSignal(name) {
    return !this.over && this.#awaitedSignal !== null && name === this.#awaitedSignal.name;
  }

  /** @param {string} name An event that the process is about to emit. */
  noticeSignal(name) {
    if (!this.#awaitedSignal || !this.awaitsSignal(name)) return;
    realClearInterval(this.#awaitedSignal.keepAlive);
    this.#awaitedSignal = null;
    this.signalled = true;
    this.record({ type: 'signal' });
  }

  /** @param {unknown} error */
  crash(error) {
    const where = /\/work\/program\/(?:repo\/)?([^\s:)]+:\d+)/.exec(String(/** @type {any} */ (error)?.stack));
    const what = error instanceof Error ? `${error.name}: ${error.message}` : String(error);
    this.end('crashed', what.replaceAll('/work/program/repo/', '') + (where ? ` (${where[1]})` : ''));
  }

  /** Ends the life as unmodelled if lives have left something behind in the shared process. */
  endIfSoiled() {
    const what = this.sharing?.soiled();
    if (what) this.end('unmodelled', what);
    return Boolean(what);
  }

  /**
   * In a process of its own this never returns: the probe kills it.
   * @param {string} how
   */
  end(how, detail = '') {
    if (this.over) return;
    this.#send({ type: 'end', how, detail });
    this.over = true;
    if (!this.sharing) channel.receive();
    if (this.#awaitedSignal) realClearInterval(this.#awaitedSignal.keepAlive);
    this.cleanups.reverse().forEach((cleanup) => cleanup());
  }

  /**
   * Keeps the real event loop busy, and so virtual time still, until the signal's handlers have run.
   * @param {string} name
   */
  #holdForSignal(name) {
    this.#awaitedSignal = { name, keepAlive: realSetInterval(() => {}, 1000) };
  }

  /** @param {Conditions} [conditions] */
  #adopt(conditions) {
    if (!conditions) return;
    this.brief = conditions.brief;
    // A fault's remaining `times` lasts for as long as the referee's list stays the same.
    const asGiven = JSON.stringify(conditions.faults ?? []);
    if (asGiven !== this.#faultsAsGiven) this.faults = conditions.faults ?? [];
    this.#faultsAsGiven = asGiven;
  }

  /** @param {object} message */
  #send(message) {
    this.assertAlive();
    if (this.#reads > 0) this.record({ type: 'reads', count: this.#reads });
    this.#reads = 0;
    channel.send({ ...message, now: this.scheduler.now, events: this.#events });
    this.#events = [];
  }
}

/** The life that the patched built-ins serve. */
const state = /** @type {{ life: Life }} */ ({});

module.exports = { Life, state };

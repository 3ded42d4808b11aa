// A guest of packet format 1. It keeps its own clock, so it blocks in every call and tells the harness the time.
'use strict';
const { Guest } = require('../guest.cjs');
const { Scheduler } = require('./scheduler.cjs');

/** These file operations start late when they are asynchronous, so that one which nobody awaits loses its race. */
const LATE = ['write', 'truncate', 'sync', 'mkdir', 'rmdir', 'unlink', 'rename', 'link', 'symlink', 'chmod', 'utimes'];

class Format1Guest extends Guest {
  /** @type {(() => boolean)[]} Each is tried before every step, until it returns true. */
  watchers = [];
  /** @type {Scheduler} */
  clock;

  /**
   * @param {import('../channel.cjs').Input} start
   * @param {boolean} shared
   */
  constructor(start, shared) {
    super(start, shared);
    this.clock = new Scheduler(this.orders, (why) => this.stop('stalled', why));
    this.brief = this.orders.brief;
  }

  startedAt() {
    return this.orders.now;
  }

  /** @param {object} request */
  request(request) {
    super.request({ ...request, at: this.clock.now });
  }

  /**
   * @param {object} call
   * @returns {import('../channel.cjs').Input & { delayMs?: number }}
   */
  call(call) {
    const reply = /** @type {any} */ (this.askAndBlock(call));
    this.clock.progressed();
    this.clock.jump(reply.jumpMs);
    if ('brief' in reply) this.brief = reply.brief;
    return reply;
  }

  /** @type {Guest['disk']} */
  disk(method, args) {
    const reply = super.disk(method, args);
    if (!reply.error && LATE.includes(method)) this.clock.progressed();
    return reply;
  }

  /** @type {Guest['diskLater']} */
  async diskLater(method, args, first) {
    const delayMs = LATE.includes(method) ? this.orders.writeMs : Number(first);
    if (delayMs > 0) await new Promise((wake) => this.clock.add(delayMs, () => wake(undefined)));
    return this.over ? new Promise(() => {}) : this.disk(method, args);
  }

  step() {
    if (this.deliverSignal()) return;
    const waiting = this.watchers.length;
    this.watchers = this.watchers.filter((watcher) => !watcher());
    if (this.watchers.length < waiting) return;

    const task = this.clock.take();
    if (typeof task === 'string') this.end('stalled', task);
    else task.run();
  }

  driverReturned() {
    this.end('finished');
  }

  /** @param {string} how */
  end(how, detail = '') {
    super.end(how, detail, this.clock.now);
  }
}

module.exports = { Format1Guest };

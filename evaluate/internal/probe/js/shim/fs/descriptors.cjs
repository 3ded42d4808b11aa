// A guest's open files. The guest numbers them itself, so that no reply depends on other processes.
'use strict';

/** @import { Flags, Guest, Reply, Step, Steps } from './steps.cjs' */

const FIRST = 1000;

/** @type {Set<number>} Real descriptors get this high once enough guests have died with some open. */
const highReal = new Set();

/** @param {unknown} fd */
const isModelled = (fd) => typeof fd === 'number' && Number.isInteger(fd) && fd >= FIRST && !highReal.has(fd);

/**
 * @param {number} fd
 * @param {boolean} isOpen
 */
function noteReal(fd, isOpen) {
  if (isOpen && fd >= FIRST) highReal.add(fd);
  else highReal.delete(fd);
}

class Descriptors {
  /** @type {WeakMap<Guest, Descriptors>} */
  static #all = new WeakMap();

  /** @type {Map<number, { usable: boolean, syncs: boolean, pending: Set<Promise<Reply>> }>} */
  #files = new Map();
  #guest;

  /** @param {Guest} guest */
  constructor(guest) {
    this.#guest = guest;
  }

  /** @param {Guest} guest */
  static of(guest) {
    const descriptors = Descriptors.#all.get(guest) ?? new Descriptors(guest);
    Descriptors.#all.set(guest, descriptors);
    return descriptors;
  }

  /**
   * Runs the rest of an operation, and keeps track of its descriptors. The operation asks to open
   * [path, flags, mode], and is answered with the descriptor that is chosen here.
   * @param {Steps} operation
   * @param {IteratorResult<Step>} next
   * @returns {Steps}
   */
  *manage(operation, next) {
    while (!next.done) {
      const step = next.value;
      let answer;
      try {
        answer = 'wait' in step ? yield step : yield* this.#perform(step.method, step.args);
      } catch (error) {
        next = operation.throw(error);
        continue;
      }
      next = operation.next(answer);
    }
    return next.value;
  }

  /**
   * Notes a pending reply, so that closing the descriptor waits for it. A subject that is a path is ignored.
   * @param {any} subject
   * @param {Promise<Reply>} reply
   */
  track(subject, reply) {
    const pending = this.#files.get(subject)?.pending;
    if (pending) {
      const forget = () => pending.delete(reply);
      pending.add(reply);
      reply.then(forget, forget);
    }
    return reply;
  }

  /**
   * @param {string} method
   * @param {any[]} args
   * @returns {Steps<Reply>}
   */
  *#perform(method, args) {
    if (method === 'open') return yield* this.#open(args[0], args[1], args[2]);
    const [fd] = args;
    if (typeof fd !== 'number') return yield { method, args };
    const file = this.#files.get(fd);
    if (!file?.usable) return { error: { code: 'EBADF' } };
    if (method === 'close') {
      file.usable = false;
      if (file.pending.size === 0) this.#close(fd);
      else yield { wait: Promise.allSettled(file.pending).then(() => this.#close(fd)) };
      return {};
    }
    const reply = yield { method, args };
    if (method !== 'write' || !file.syncs || reply.error || !this.#files.has(fd)) return reply;
    const synced = yield { method: 'sync', args: [fd] };
    return synced.error ? synced : reply;
  }

  /**
   * @param {string} path
   * @param {Flags} flags
   * @param {number} mode
   * @returns {Steps<Reply>}
   */
  *#open(path, { letters, syncs }, mode) {
    let fd = FIRST;
    while (this.#files.has(fd) || highReal.has(fd)) fd++;
    const file = { usable: false, syncs, pending: new Set() };
    this.#files.set(fd, file);
    const reply = yield { method: 'open', args: [fd, path, letters, mode] };
    if (reply.error) {
      this.#files.delete(fd);
      return reply;
    }
    file.usable = true;
    return { value: fd };
  }

  /** @param {number} fd */
  #close(fd) {
    this.#files.delete(fd);
    this.#guest.tell('disk', 'close', [fd]);
  }
}

module.exports = { Descriptors, isModelled, noteReal };

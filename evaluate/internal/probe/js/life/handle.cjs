// Stands in for the FileHandle of node:fs/promises, whose own methods bypass node:fs.
'use strict';
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const { later, readArguments, writeOptions, writeWhole } = require('./deferred.cjs');

class FileHandle extends EventEmitter {
  /** @type {Set<Promise<unknown>>} */
  #pending = new Set();

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.fd = fd;
  }

  /**
   * Starts work that close will wait for.
   * @template Result
   * @param {(fd: number) => Promise<Result>} start
   */
  async #use(start) {
    if (this.fd < 0) throw Object.assign(new Error('file closed'), { code: 'EBADF' });
    const work = start(this.fd);
    this.#pending.add(work);
    return work.finally(() => this.#pending.delete(work));
  }

  /**
   * @param {string} name
   * @param {unknown[]} args
   */
  #perform(name, args) {
    return this.#use((fd) => later(name, [fd, ...args]));
  }

  /** @type {(data: unknown, options?: unknown) => Promise<void>} */
  writeFile = (data, options) => this.#use((fd) => writeWhole(fd, data, writeOptions(options, 'w')));
  appendFile = this.writeFile;

  /** @typedef {(...args: unknown[]) => Promise<unknown>} Method */
  /** @type {Method} */ chmod = (...args) => this.#perform('fchmod', args);
  /** @type {Method} */ chown = (...args) => this.#perform('fchown', args);
  /** @type {Method} */ datasync = () => this.#perform('fdatasync', []);
  /** @type {Method} */ readFile = (...args) => this.#perform('readFile', args);
  /** @type {Method} */ stat = (...args) => this.#perform('fstat', args);
  /** @type {Method} */ sync = () => this.#perform('fsync', []);
  /** @type {Method} */ truncate = (...args) => this.#perform('ftruncate', args);
  /** @type {Method} */ utimes = (...args) => this.#perform('futimes', args);
  /** @type {Method} */ readv = async (...args) => ({ bytesRead: await this.#perform('readv', args), buffers: args[0] });
  /** @type {Method} */ write = async (...args) => ({ bytesWritten: await this.#perform('write', args), buffer: args[0] });
  /** @type {Method} */ writev = async (...args) => ({ bytesWritten: await this.#perform('writev', args), buffers: args[0] });

  /** @param {...unknown} args */
  async read(...args) {
    const normal = readArguments(args);
    return { bytesRead: await this.#perform('read', normal), buffer: normal[0] };
  }

  /** @param {object} [options] */
  createReadStream(options) {
    return fs.createReadStream('', this.#streamOptions(options));
  }

  /** @param {object} [options] */
  createWriteStream(options) {
    return fs.createWriteStream('', this.#streamOptions(options));
  }

  readableWebStream() {
    return require('node:stream').Readable.toWeb(this.createReadStream({ autoClose: false }));
  }

  /** @param {object} [options] */
  readLines(options) {
    return require('node:readline').createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  /**
   * @param {object} [options]
   * @returns {any}
   */
  #streamOptions(options) {
    /** @type {(fd: number, done: (error?: unknown) => void) => void} */
    const close = (_fd, done) => void this.close().then(() => done(), done);
    const { fsync, read, write, writev } = fs;
    return { ...options, fd: this.fd, fs: { close, fsync, read, write, writev } };
  }

  async close() {
    const { fd } = this;
    if (fd < 0) return;
    this.fd = -1;
    await Promise.allSettled(this.#pending);
    this.emit('close');
    await later('close', [fd]);
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

module.exports = { FileHandle };

// Stands in for the FileHandle of node:fs/promises, whose own methods bypass node:fs.
'use strict';
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const { readArguments } = require('./arguments.cjs');
const { operations: files, promised } = require('./files.cjs');
const { operations: metadata } = require('./metadata.cjs');
const { runLater } = require('./steps.cjs');

class FileHandle extends EventEmitter {
  #fd;
  /** @type {Set<Promise<unknown>>} The operations and streams that a close waits for. */
  #users = new Set();
  /** @type {Promise<void> | undefined} */
  #closing;

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.#fd = fd;
  }

  get fd() {
    return this.#fd;
  }

  /** @param {Promise<any>} work */
  #hold(work) {
    this.#users.add(work);
    return work.finally(() => this.#users.delete(work));
  }

  /**
   * @param {string} syscall
   * @param {import('./steps.cjs').Operation} operation
   * @param {unknown[]} args
   */
  async #run(syscall, operation, args) {
    if (this.#fd < 0) throw Object.assign(new Error('file closed'), { code: 'EBADF', syscall });
    return this.#hold(runLater(operation(this.#fd, ...args)));
  }

  /** @param {...unknown} args */
  appendFile(...args) { return this.#run('writeFile', promised.appendFile, args); }
  /** @param {...unknown} args */
  chmod(...args) { return this.#run('fchmod', metadata.fchmod, args); }
  /** @param {...unknown} args */
  chown(...args) { return this.#run('fchown', metadata.fchown, args); }
  datasync() { return this.#run('fdatasync', files.fdatasync, []); }
  /** @param {...unknown} args */
  readFile(...args) { return this.#run('readFile', files.readFile, args); }
  /** @param {...unknown} args */
  stat(...args) { return this.#run('fstat', metadata.fstat, args); }
  sync() { return this.#run('fsync', files.fsync, []); }
  /** @param {...unknown} args */
  truncate(...args) { return this.#run('ftruncate', files.ftruncate, args); }
  /** @param {...unknown} args */
  utimes(...args) { return this.#run('futimes', metadata.futimes, args); }
  /** @param {...unknown} args */
  writeFile(...args) { return this.#run('writeFile', promised.writeFile, args); }

  /** @param {...unknown} args */
  async read(...args) {
    const normal = readArguments(args);
    return { bytesRead: await this.#run('read', files.read, normal), buffer: normal[0] };
  }

  /** @param {...unknown} args */
  async readv(...args) {
    return { bytesRead: await this.#run('readv', files.readv, args), buffers: args[0] };
  }

  /** @param {...unknown} args */
  async write(...args) {
    return { bytesWritten: await this.#run('write', files.write, args), buffer: args[0] };
  }

  /** @param {...unknown} args */
  async writev(...args) {
    return { bytesWritten: await this.#run('writev', files.writev, args), buffers: args[0] };
  }

  /** @param {object} [options] */
  createReadStream(options) {
    return this.#stream(fs.createReadStream, options);
  }

  /** @param {object} [options] */
  createWriteStream(options) {
    return this.#stream(fs.createWriteStream, options);
  }

  /** @param {object} [options] */
  readLines(options) {
    return require('node:readline').createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream() {
    return new ReadableStream({
      pull: async (controller) => {
        const { bytesRead, buffer } = await this.read(new Uint8Array(16384));
        if (bytesRead === 0) controller.close();
        else controller.enqueue(new Uint8Array(buffer.buffer, 0, bytesRead));
      },
    }, { highWaterMark: 0 });
  }

  /**
   * A stream and its handle close each other, and what the stream has buffered is written first.
   * @param {(path: string, options: any) => any} create
   * @param {object} [options]
   */
  #stream(create, options) {
    let release = () => {};
    /** @type {(fd: number, done: (error?: unknown) => void) => void} */
    const close = (_fd, done) => {
      release();
      this.close().then(() => done(), done);
    };
    const { fsync, read, write, writev } = fs;
    const stream = create('', { ...options, fd: this.#fd, fs: { close, fsync, read, write, writev } });
    this.#hold(new Promise((resolve) => (release = () => resolve(undefined))));
    this.once('close', () => (stream.writableFinished || stream.errored ? stream.destroy() : stream.close()));
    return stream;
  }

  close() {
    if (this.#fd < 0) return Promise.resolve();
    if (!this.#closing) {
      this.#closing = this.#closeWhenIdle();
      this.emit('close');
    }
    return this.#closing;
  }

  async #closeWhenIdle() {
    while (this.#users.size > 0) await Promise.allSettled(this.#users);
    const fd = this.#fd;
    this.#fd = -1;
    await runLater(files.close(fd));
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

module.exports = { FileHandle };

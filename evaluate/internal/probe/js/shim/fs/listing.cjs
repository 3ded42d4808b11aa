// Listing folders, with readdir and opendir.
'use strict';
const { Dirent, constants } = require('node:fs');
const { join } = require('node:path');
const { encodeName, optionsOf } = require('./arguments.cjs');
const { systemError } = require('./errors.cjs');
const { dataPath, pathOf, routed } = require('./route.cjs');
const { ask } = require('./steps.cjs');

const { UV_DIRENT_DIR, UV_DIRENT_FILE, UV_DIRENT_LINK } = /** @type {Record<string, number>} */ (constants);
/** @type {Record<string, number>} */
const TYPES = { file: UV_DIRENT_FILE, directory: UV_DIRENT_DIR, symlink: UV_DIRENT_LINK };

/** @param {string} syscall */
const listAs = (syscall) => routed('readdir', dataPath, function* ({ at, named: { path = '' } }, given) {
  const options = optionsOf(given);
  const found = [];
  const folders = [{ below: '', isLink: false }];
  for (const { below, isLink } of folders) {
    const parent = below ? join(path, below) : path;
    const { value, error } = yield* ask('readdir', [below ? `${at}/${below}` : at]);
    if (error && !isLink) throw systemError(error.code, { syscall, path: parent });
    for (const { name, kind } of value ?? []) {
      const relative = join(below, name);
      found.push(options.withFileTypes ? Reflect.construct(Dirent, [encodeName(name, options), TYPES[kind], parent]) : encodeName(relative, options));
      // Node follows symlinks only when it lists bare names.
      const descends = kind === 'directory' || (kind === 'symlink' && !options.withFileTypes);
      if (options.recursive && descends) folders.push({ below: relative, isLink: kind === 'symlink' });
    }
  }
  return found;
});

/** Stands in for fs.Dir. It holds the names that the folder had when it was opened. */
class Dir {
  /** @type {Dirent[] | null} */
  #entries;

  /**
   * @param {string} path
   * @param {Dirent[]} entries
   */
  constructor(path, entries) {
    this.path = path;
    this.#entries = entries;
  }

  readSync() {
    if (!this.#entries) throw Object.assign(new Error('Directory handle was closed'), { code: 'ERR_DIR_CLOSED' });
    return this.#entries.shift() ?? null;
  }

  closeSync() {
    this.readSync();
    this.#entries = null;
  }

  /** @param {Function} [callback] */
  read(callback) {
    return answer(async () => this.readSync(), callback);
  }

  /** @param {Function} [callback] */
  close(callback) {
    return answer(async () => this.closeSync(), callback);
  }

  async *entries() {
    try {
      for (let entry = this.readSync(); entry; entry = this.readSync()) yield entry;
    } finally {
      this.closeSync();
    }
  }

  [Symbol.asyncIterator]() {
    return this.entries();
  }

  [Symbol.dispose]() {
    this.#entries = null;
  }

  async [Symbol.asyncDispose]() {
    this.#entries = null;
  }
}

/**
 * @param {() => Promise<unknown>} work
 * @param {Function} [callback]
 */
function answer(work, callback) {
  if (!callback) return work();
  return void work().then((value) => process.nextTick(callback, null, value), (error) => process.nextTick(callback, error));
}

const listToOpen = listAs('opendir');

/** @type {import('./steps.cjs').Operation} */
function* opendir(path, options) {
  return new Dir(pathOf(path), yield* listToOpen(path, { ...optionsOf(options), withFileTypes: true }));
}

module.exports = { operations: { opendir, readdir: listAs('scandir') } };

// Routes every face of node:fs (sync, callbacks, promises, handles, and so streams) through disk.cjs.
// What is left alone, such as realpath and opendir, only reads.
'use strict';
const fs = /** @type {Record<string, any>} */ (require('node:fs'));
const { later, readArguments, writeOptions, writeWhole, writeWholeSync } = require('./deferred.cjs');
const { OPERATIONS, pathOf, perform } = require('./disk.cjs');
const { FileHandle } = require('./handle.cjs');

const WHOLE_WRITES = { writeFile: 'w', appendFile: 'a' };

/** @typedef {(...args: any[]) => Promise<any>} Promised */

/** @param {unknown} target */
const unwrapHandle = (target) => (target instanceof FileHandle ? target.fd : target);

/**
 * Replaces a function, keeping the symbols that tell util.promisify how to wrap it.
 * @param {Record<string, any>} owner
 * @param {string} name
 * @param {Function} replacement
 */
function replace(owner, name, replacement) {
  const original = owner[name];
  if (!original) return;
  for (const symbol of Object.getOwnPropertySymbols(original)) Object.assign(replacement, { [symbol]: original[symbol] });
  owner[name] = replacement;
}

/**
 * @param {string} name
 * @param {Promised} promised
 */
function withCallback(name, promised) {
  return (/** @type {any[]} */ ...args) => {
    const callback = typeof args.at(-1) === 'function' ? args.pop() : null;
    if (!callback && name !== 'close') throw new TypeError('The "cb" argument must be of type function');
    if (name === 'read') args = [args[0], ...readArguments(args.slice(1))];
    /** @param {...unknown} results */
    const answer = (...results) => callback && process.nextTick(callback, ...results);
    promised(...args).then((result) => {
      if (name === 'exists') answer(result);
      else if (/^(read|write)v?$/.test(name)) answer(null, result, args[1]);
      else answer(null, result);
    }, answer);
  };
}

/**
 * @param {string} name
 * @param {Function} sync
 * @param {Promised} promised
 */
function installOperation(name, sync, promised) {
  replace(fs, `${name}Sync`, sync);
  replace(fs, name, withCallback(name, promised));
  replace(fs.promises, name, (/** @type {unknown} */ target, /** @type {unknown[]} */ ...rest) => promised(unwrapHandle(target), ...rest));
}

function install() {
  const realReadFile = fs.promises.readFile;
  for (const name of OPERATIONS) {
    installOperation(name, (/** @type {unknown[]} */ ...args) => perform(name, args), (...args) => later(name, args));
  }
  for (const [name, flag] of Object.entries(WHOLE_WRITES)) {
    /** @type {(target: unknown, data: unknown, options: unknown) => void} */
    const sync = (target, data, options) => writeWholeSync(target, data, writeOptions(options, flag));
    installOperation(name, sync, (target, data, options) => writeWhole(target, data, writeOptions(options, flag)));
  }
  fs.promises.open = async (/** @type {unknown[]} */ ...args) => new FileHandle(await later('open', args));

  // Node's module loader reads through this one, and loading code must take no virtual time.
  const { readFile } = fs.promises;
  fs.promises.readFile = (/** @type {unknown} */ target, /** @type {unknown} */ options) =>
    (pathOf(target).startsWith('/work/') ? realReadFile : readFile)(target, options);

  for (const name of ['createReadStream', 'createWriteStream']) {
    const create = fs[name];
    fs[name] = (/** @type {unknown} */ target, /** @type {any} */ options) =>
      options?.fd instanceof FileHandle ? options.fd[name](options) : create(target, options);
  }
}

module.exports = { install };

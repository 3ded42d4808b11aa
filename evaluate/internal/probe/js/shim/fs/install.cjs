// Puts the modelled disk behind the sync, callback and promise forms of node:fs. Streams follow, as they use the callbacks.
'use strict';
const fs = /** @type {Record<string, any>} */ (require('node:fs'));
const { readArguments } = require('./arguments.cjs');
const copy = require('./copy.cjs');
const { wrongType } = require('./errors.cjs');
const files = require('./files.cjs');
const { FileHandle } = require('./handle.cjs');
const listing = require('./listing.cjs');
const metadata = require('./metadata.cjs');
const names = require('./names.cjs');
const { dataFile } = require('./route.cjs');
const { currentGuest, runLater, runNow } = require('./steps.cjs');

/** @import { Operation } from './steps.cjs' */

/** @type {Record<string, Operation>} */
const OPERATIONS = { ...copy.operations, ...files.operations, ...listing.operations, ...metadata.operations, ...names.operations };

/** @type {Record<string, Operation>} */
const PROMISED = {
  ...OPERATIONS,
  ...files.promised,
  realpath: metadata.realpathNative,
  *open(...args) {
    return new FileHandle(yield* files.operations.open(...args));
  },
};

const STREAMS = ['createReadStream', 'createWriteStream'];

/**
 * @param {Operation} operation
 * @returns {(...args: any[]) => any}
 */
const syncFace = (operation) => (...args) => runNow(operation(...args));

/**
 * @param {string} name
 * @param {Operation} operation
 * @returns {(...args: any[]) => Promise<any>}
 */
function promiseFace(name, operation) {
  const takesHandle = ['appendFile', 'readFile', 'writeFile'].includes(name);
  return async (...args) => (takesHandle && args[0] instanceof FileHandle ? Reflect.get(args[0], name).apply(args[0], args.slice(1)) : runLater(operation(...args)));
}

/**
 * @param {string} name
 * @param {Operation} operation
 * @returns {(...args: any[]) => void}
 */
function callbackFace(name, operation) {
  const returnsBuffer = /^(read|write)v?$/.test(name);
  return (...args) => {
    while (args.length > 0 && args.at(-1) === undefined) args.pop();
    const callback = typeof args.at(-1) === 'function' ? args.pop() : name === 'close' && rethrow;
    if (!callback) throw wrongType('cb', 'function');
    if (name === 'read') args = [args[0], ...readArguments(args.slice(1))];
    let outcome;
    try {
      outcome = runLater(operation(...args));
    } catch (error) {
      // Node throws for a bad argument, and calls back with every other error.
      if (/^ERR_(INVALID|OUT_OF_RANGE)/.test(Object(error).code)) throw error;
      outcome = Promise.reject(error);
    }
    // On the next tick, what the callback throws is an uncaught exception and not a rejection.
    outcome.then((value) => {
      if (name === 'exists') process.nextTick(callback, value);
      else if (returnsBuffer) process.nextTick(callback, null, value, args[1]);
      else process.nextTick(callback, null, ...(value === undefined ? [] : [value]));
    }, (error) => process.nextTick(callback, error));
  };
}

/** @param {unknown} error */
function rethrow(error) {
  if (error) throw error;
}

/**
 * Replaces a function, keeping the symbols that tell util.promisify how to wrap it.
 * @param {Record<string, any>} owner
 * @param {string} name
 * @param {Function} replacement
 */
function replace(owner, name, replacement) {
  const original = owner[name];
  if (!original) return;
  for (const symbol of Object.getOwnPropertySymbols(original)) Object.defineProperty(replacement, symbol, { value: original[symbol] });
  owner[name] = Object.defineProperty(replacement, 'name', { value: name });
}

/**
 * Keeps every function that has no model away from the data folder, those of later Nodes included.
 * @param {Record<string, any>} owner
 * @param {string} prefix
 */
function guardTheRest(owner, prefix) {
  for (const name of Object.keys(owner)) {
    const isKnown = Object.hasOwn(OPERATIONS, name.replace(/Sync$/, '')) || STREAMS.includes(name) || name === 'unwatchFile';
    if (isKnown || !/^[a-z]/.test(name) || typeof owner[name] !== 'function') continue;
    const original = owner[name];
    replace(owner, name, (/** @type {any[]} */ ...args) => {
      // glob takes a list of patterns, and a folder to start from.
      if ([args[0], args[1]?.cwd].flat().some(dataFile)) currentGuest()?.unmodelled(`${prefix}.${name}`);
      return original(...args);
    });
  }
}

function install() {
  guardTheRest(fs, 'fs');
  guardTheRest(fs.promises, 'fs.promises');
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    replace(fs, `${name}Sync`, syncFace(operation));
    replace(fs, name, callbackFace(name, operation));
    replace(fs.promises, name, promiseFace(name, PROMISED[name]));
  }
  fs.realpathSync.native = syncFace(metadata.realpathNative);
  fs.realpath.native = callbackFace('realpath', metadata.realpathNative);
  for (const name of STREAMS) {
    const create = fs[name];
    replace(fs, name, (/** @type {unknown} */ path, /** @type {any} */ options) =>
      options?.fd instanceof FileHandle ? options.fd[name](options) : create(path, options));
  }
}

module.exports = { install };

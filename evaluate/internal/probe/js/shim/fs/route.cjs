// Decides whether an operation is the model's, the real file system's, or refused.
'use strict';
const fs = /** @type {Record<string, any>} */ (require('node:fs'));
const { resolve } = require('node:path');
const { FIRST_PID } = require('../current.cjs');
const { isModelled } = require('./descriptors.cjs');
const { systemError } = require('./errors.cjs');
const { currentGuest } = require('./steps.cjs');

/** @import { Operation, Steps } from './steps.cjs' */
/**
 * @typedef {object} Place A path in the data folder, or a descriptor from there.
 * @property {any} at What a primitive takes: an absolute path, or the descriptor.
 * @property {{ path?: string }} named The path as the program gave it, for errors.
 */

const DATA = '/tmp';

/**
 * Node's own synchronous functions. Asynchronous calls outside the data folder use them too, as the
 * order in which the thread pool answers would differ from run to run.
 * @type {Record<string, (...args: any[]) => any>}
 */
const real = { realpathNative: fs.realpathSync.native };
for (const name of Object.keys(fs)) if (name.endsWith('Sync')) real[name.slice(0, -4)] = fs[name];

/**
 * The path that an argument spells, or '' if it is not a valid one.
 * @param {any} argument
 * @returns {string}
 */
function pathOf(argument) {
  let path = '';
  if (typeof argument === 'string') path = argument;
  else if (argument instanceof Uint8Array) path = Buffer.from(argument).toString();
  else if (argument?.href && argument.protocol === 'file:') path = require('node:url').fileURLToPath(argument);
  return path.includes('\0') ? '' : path;
}

/** @param {string} path */
const isInData = (path) => path === DATA || path.startsWith(`${DATA}/`);

/** @param {string} path */
function staysInData(path) {
  let depth = 0;
  return isInData(path) && path.split('/').every((name) => !name || name === '.' || (depth += name === '..' ? -1 : 1) > 0);
}

/**
 * @param {unknown} argument
 * @returns {Place | undefined}
 */
function dataPath(argument) {
  const path = pathOf(argument);
  if (!path || !currentGuest()) return undefined;
  // What a ".." or a final slash means depends on symlinks, so the path is left for the modelled disk to resolve if it can be.
  const spelt = path.startsWith('/') ? path : `${process.cwd()}/${path}`;
  const at = staysInData(spelt) ? spelt : resolve(spelt);
  return isInData(at) ? { at, named: { path } } : undefined;
}

/**
 * @param {unknown} argument
 * @returns {Place | undefined}
 */
const dataDescriptor = (argument) => (isModelled(argument) && currentGuest() ? { at: argument, named: {} } : undefined);

/** @param {unknown} argument */
const dataFile = (argument) => dataDescriptor(argument) ?? dataPath(argument);

/**
 * Nothing outside the data folder would be put back after a kill, so it cannot be changed.
 * @param {unknown} argument
 */
function isReadOnly(argument) {
  const path = pathOf(argument);
  return path !== '' && Boolean(currentGuest()) && !resolve(path).startsWith('/dev/');
}

/**
 * Calls Node's own function. A lock may look for its holder in /proc, so a running modelled process must be found there.
 * @param {string} name
 * @param {any[]} args
 */
function callReal(name, args) {
  const path = pathOf(args[0]);
  const [, pid, rest] = /^\/proc\/(\d+)(\/.*)?$/.exec(path) ?? [];
  const guest = currentGuest();
  if (!pid || Number(pid) < FIRST_PID || !guest) return real[name](...args);
  // A dead guest is looked up as pid 0, which no process has. A real process might have the guest's own pid.
  const standIn = `/proc/${guest.isAlive(Number(pid)) ? 'self' : 0}${rest ?? ''}`;
  try {
    return real[name](standIn, ...args.slice(1));
  } catch (/** @type {any} */ error) {
    throw error.syscall ? systemError(error.code, { syscall: error.syscall, path }) : error;
  }
}

/**
 * Makes an operation whose first argument says where it happens. One that is not valid goes to Node
 * too, for its error.
 * @param {string} name As in node:fs, without "Sync".
 * @param {(argument: unknown) => Place | undefined} locate
 * @param {(place: Place, ...args: any[]) => Steps} model
 * @param {(...args: any[]) => string | false} [writes] The system call with which it would write, if it would.
 * @returns {Operation}
 */
function routed(name, locate, model, writes) {
  return function* (...args) {
    const place = locate(args[0]);
    if (place) return yield* model(place, ...args.slice(1));
    const syscall = writes && isReadOnly(args[0]) && writes(...args);
    if (syscall) throw systemError('EROFS', { syscall, path: pathOf(args[0]) });
    return callReal(name, args);
  };
}

module.exports = { DATA, dataDescriptor, dataFile, dataPath, isReadOnly, pathOf, real, routed };

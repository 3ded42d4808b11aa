// Looking at files, and changing their modes and times.
'use strict';
const fs = require('node:fs');
const { resolve } = require('node:path');
const { encodeName, integer, modeOf, optionsOf } = require('./arguments.cjs');
const { systemError, wrongType } = require('./errors.cjs');
const { dataDescriptor, dataPath, pathOf, real, routed } = require('./route.cjs');
const { ask, must } = require('./steps.cjs');

/** @import { Place } from './route.cjs' */
/** @typedef {(argument: unknown) => Place | undefined} Locate */

/** @type {Record<string, number>} */
const TYPE_BITS = { file: fs.constants.S_IFREG, directory: fs.constants.S_IFDIR, symlink: fs.constants.S_IFLNK };

/** @type {object[]} Those of Stats and BigIntStats. The second class is not exported. */
const prototypes = [fs.Stats.prototype];

const owner = () => ({ uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 });

/**
 * @param {Record<string, any>} reply
 * @param {boolean} bigint
 */
function statsOf({ kind, mode, nlink, ino, size, mtimeMs, ctimeMs, birthtimeMs }, bigint) {
  const stats = Object.create((prototypes[Number(bigint)] ??= Object.getPrototypeOf(real.stat('/', { bigint }))));
  const counts = { dev: 1, mode: TYPE_BITS[kind] | mode, nlink, ...owner(), rdev: 0, blksize: 4096, ino, size, blocks: Math.ceil(size / 4096) * 8 };
  for (const [name, count] of Object.entries(counts)) stats[name] = bigint ? BigInt(count) : count;
  for (const [name, ms] of Object.entries({ atime: mtimeMs, mtime: mtimeMs, ctime: ctimeMs, birthtime: birthtimeMs })) {
    const whole = Math.floor(ms);
    stats[`${name}Ms`] = bigint ? BigInt(whole) : ms;
    if (bigint) stats[`${name}Ns`] = BigInt(whole) * 1000000n + BigInt(Math.round((ms - whole) * 1000)) * 1000n;
    stats[name] = new Date(bigint ? whole : Math.round(ms));
  }
  return stats;
}

/** @type {(syscall: string, locate: Locate, follow: boolean) => import('./steps.cjs').Operation} */
const statAs = (syscall, locate, follow) => routed(syscall, locate, function* ({ at, named }, options) {
  const { value, error } = yield* ask('stat', [at, follow]);
  if (!error) return statsOf(value, Boolean(options?.bigint));
  if (options?.throwIfNoEntry === false && error.code === 'ENOENT') return undefined;
  throw systemError(error.code, { syscall, ...named });
});

// Whether a path exists is asked with realpath. Its reply has no size or time in it, so a program
// sees the same reply in more states of the disk, and the search has fewer branches to try.
const exists = routed('exists', dataPath, function* ({ at }) {
  return !(yield* ask('realpath', [at])).error;
});

const access = routed('access', dataPath, function* ({ at, named }, mode) {
  const wanted = integer('mode', mode ?? 0, 0, 7);
  const attempt = { syscall: 'access', ...named };
  if (wanted === 0) yield* must('realpath', [at], attempt);
  else if ((((yield* must('stat', [at, true], attempt)).mode >> 6) & wanted) !== wanted) throw systemError('EACCES', attempt);
});

/** @type {(name: string, method: string, syscall: string, locate?: Locate) => import('./steps.cjs').Operation} */
const lookUpName = (name, method, syscall, locate = dataPath) => routed(name, locate, function* ({ at, named }, given) {
  const options = optionsOf(given);
  return encodeName(yield* must(method, [at], { syscall, ...named }), options);
});

/** @type {(name: string, locate: Locate) => import('./steps.cjs').Operation} */
const chmodAs = (name, locate) => routed(name, locate, function* ({ at, named }, mode) {
  yield* must('chmod', [at, modeOf(mode)], { syscall: name, ...named });
}, () => name);

/**
 * A program that is not root can only give a file to itself, which changes nothing.
 * @type {(name: string, locate: Locate, follow: boolean) => import('./steps.cjs').Operation}
 */
const chownAs = (name, locate, follow) => routed(name, locate, function* ({ at, named }, uid, gid) {
  const allowed = [-1, owner().uid].includes(integer('uid', uid, -1)) && [-1, owner().gid].includes(integer('gid', gid, -1));
  const attempt = { syscall: name, ...named };
  yield* must('stat', [at, follow], attempt);
  if (!allowed) throw systemError('EPERM', attempt);
}, () => name);

/** @param {any} time A Date, or seconds. */
function millisecondsOf(time) {
  if (typeof time === 'number' && time < 0) return Date.now();
  const isSeconds = typeof time === 'number' || typeof time === 'string';
  const ms = isSeconds ? Math.round(Number(time) * 1e6) / 1e3 : time?.getTime?.();
  if (!Number.isFinite(ms)) throw wrongType('time', 'Date or time in seconds');
  return ms;
}

/** @type {(name: string, locate: Locate, follow: boolean) => import('./steps.cjs').Operation} */
const utimesAs = (name, locate, follow) => routed(name, locate, function* ({ at, named }, atime, mtime) {
  millisecondsOf(atime);
  yield* must('utimes', [at, millisecondsOf(mtime), follow], { syscall: name.slice(0, -1), ...named });
}, () => name.slice(0, -1));

const operations = {
  access, exists,
  stat: statAs('stat', dataPath, true),
  lstat: statAs('lstat', dataPath, false),
  fstat: statAs('fstat', dataDescriptor, true),
  readlink: lookUpName('readlink', 'readlink', 'readlink'),
  // Node's own realpath takes out each ".." before it looks at the disk.
  realpath: lookUpName('realpath', 'realpath', 'lstat', (path) => dataPath((path === '' || pathOf(path)) && resolve(pathOf(path)))),
  chmod: chmodAs('chmod', dataPath),
  fchmod: chmodAs('fchmod', dataDescriptor),
  chown: chownAs('chown', dataPath, true),
  lchown: chownAs('lchown', dataPath, false),
  fchown: chownAs('fchown', dataDescriptor, true),
  utimes: utimesAs('utimes', dataPath, true),
  lutimes: utimesAs('lutimes', dataPath, false),
  futimes: utimesAs('futimes', dataDescriptor, true),
};

module.exports = { operations, realpathNative: lookUpName('realpathNative', 'realpath', 'realpath') };

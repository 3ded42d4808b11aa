// copyFile and cp. Their source may be outside the data folder.
'use strict';
const { constants } = require('node:fs');
const { dirname, isAbsolute, join, resolve } = require('node:path');
const { integer } = require('./arguments.cjs');
const { refusal, systemError } = require('./errors.cjs');
const { operations: files, readBytes, withFile, writeAll } = require('./files.cjs');
const { operations: { readdir } } = require('./listing.cjs');
const { operations: { chmod, fstat, lstat, readlink, stat, utimes } } = require('./metadata.cjs');
const { operations: { mkdir, symlink, unlink } } = require('./names.cjs');
const { dataPath, isReadOnly, pathOf, real } = require('./route.cjs');
const { ask, must } = require('./steps.cjs');

/** @import { Stats } from 'node:fs' */
/** @import { Attempt } from './errors.cjs' */
/** @import { Place } from './route.cjs' */
/** @import { Operation, Steps } from './steps.cjs' */

/** @type {Operation} */
function* copyFile(from, to, given) {
  const flags = integer('mode', given ?? 0, 0, 7);
  const attempt = { syscall: 'copyfile', path: pathOf(from), dest: pathOf(to) };
  const [source, target] = [dataPath(from), dataPath(to)];
  if (!attempt.path || !attempt.dest || (!source && !isReadOnly(to))) return real.copyFile(from, to, flags);
  if (!target) return yield* files.writeFile(to, yield* files.readFile(from));
  if (!source) return yield* fill(target, yield* stat(from), flags, attempt, () => files.readFile(from));
  return yield* withFile(source, { flag: 'r', attempt }, function* (fd) {
    yield* fill(target, yield* fstat(fd), flags, attempt, () => readBytes(fd, -1, null, attempt));
  });
}

/**
 * Gives the target the source's bytes and mode. Like libuv, it removes a target that it could not fill.
 * @param {Place} target
 * @param {Stats} source
 * @param {number} flags
 * @param {Attempt} attempt
 * @param {() => Steps<Buffer>} readSource
 * @returns {Steps<void>}
 */
function* fill(target, source, flags, attempt, readSource) {
  const exclusive = flags & constants.COPYFILE_EXCL;
  const before = exclusive ? undefined : (yield* ask('stat', [target.at, true])).value;
  // To truncate another name of the source would empty the source.
  const isSource = before?.ino === source.ino;
  const mode = source.mode & 0o7777;
  yield* withFile(target, { flag: isSource ? 'r+' : exclusive ? 'wx' : 'w', mode, attempt }, function* (fd) {
    if (isSource) return;
    try {
      if ((before?.mode ?? mode & ~0o022) !== mode) yield* must('chmod', [fd, mode], attempt);
      if (flags & constants.COPYFILE_FICLONE_FORCE) throw systemError('ENOTSUP', attempt);
      yield* writeAll(fd, yield* readSource(), attempt);
    } catch (error) {
      yield* ask('unlink', [target.at]);
      throw error;
    }
  });
}

/** @type {(code: string, cause: string, message: string, path: string) => Error} */
const cannotCopy = (code, cause, message, path) => refusal(code, 'Cannot copy', { code: cause, message, path, syscall: 'cp' });

/**
 * @param {string} from
 * @param {string} to
 * @param {Stats} source
 * @param {Stats | undefined} target
 */
function checkPair(from, to, source, target) {
  if (target?.ino === source.ino && target.dev === source.dev) throw cannotCopy('ERR_FS_CP_EINVAL', 'EINVAL', 'src and dest cannot be the same', to);
  if (target && source.isDirectory() !== target.isDirectory()) {
    throw source.isDirectory()
      ? cannotCopy('ERR_FS_CP_DIR_TO_NON_DIR', 'EISDIR', `cannot overwrite non-directory ${to} with directory ${from}`, to)
      : cannotCopy('ERR_FS_CP_NON_DIR_TO_DIR', 'ENOTDIR', `cannot overwrite directory ${to} with non-directory ${from}`, to);
  }
  if (source.isDirectory() && resolve(to).startsWith(`${resolve(from)}/`)) {
    throw cannotCopy('ERR_FS_CP_EINVAL', 'EINVAL', `cannot copy ${from} to a subdirectory of self ${to}`, to);
  }
}

/**
 * @param {string} from
 * @param {string} to
 * @param {Record<string, any>} options
 * @param {boolean} isTop
 * @returns {Steps<void>}
 */
function* copyTree(from, to, options, isTop) {
  if (options.filter && !(yield { wait: options.filter(from, to) })) return;
  const look = options.dereference ? stat : lstat;
  const source = yield* look(from);
  const target = yield* look(to, { throwIfNoEntry: false });
  checkPair(from, to, source, target);
  if (isTop && !target) yield* mkdir(dirname(to), { recursive: true });

  if (source.isDirectory()) {
    if (!options.recursive) throw cannotCopy('ERR_FS_EISDIR', 'EISDIR', `${from} is a directory (not copied)`, from);
    if (!target) yield* mkdir(to);
    for (const name of yield* readdir(from)) yield* copyTree(join(from, name), join(to, name), options, false);
    if (!target && (source.mode & 0o7777) !== 0o755) yield* chmod(to, source.mode);
  } else if (source.isSymbolicLink()) {
    const leadsTo = yield* readlink(from);
    if (target?.isSymbolicLink()) yield* unlink(to);
    yield* symlink(options.verbatimSymlinks || isAbsolute(leadsTo) ? leadsTo : resolve(dirname(from), leadsTo), to);
  } else if (!target || options.force) {
    if (target) yield* unlink(to);
    yield* copyFile(from, to, options.mode);
    if (options.preserveTimestamps) yield* utimes(to, source.atime, source.mtime);
  } else if (options.errorOnExist) {
    throw cannotCopy('ERR_FS_CP_EEXIST', 'EEXIST', `${to} already exists`, to);
  }
}

/** @type {Operation} */
function* cp(from, to, options) {
  if (!pathOf(from) || !pathOf(to)) return real.cp(from, to, options);
  return yield* copyTree(pathOf(from), pathOf(to), { force: true, ...options }, true);
}

module.exports = { operations: { copyFile, cp } };

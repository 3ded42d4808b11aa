// Making, moving and removing names.
'use strict';
const { dirname, resolve } = require('node:path');
const { encodeName, modeOf, optionsOf } = require('./arguments.cjs');
const { refusal, systemError, wrongType } = require('./errors.cjs');
const { DATA, dataPath, isReadOnly, pathOf, real, routed } = require('./route.cjs');
const { ask, must } = require('./steps.cjs');

/** @import { Attempt } from './errors.cjs' */
/** @import { Operation, Steps } from './steps.cjs' */

/**
 * Makes a folder and its parents, and returns the first that was missing.
 * @param {string} at
 * @param {number} mode
 * @param {Attempt} attempt
 * @returns {Steps<string | undefined>}
 */
function* makeFolders(at, mode, attempt) {
  let first;
  let { error } = yield* ask('mkdir', [at, mode]);
  if (error?.code === 'ENOENT' && dirname(at).startsWith(`${DATA}/`)) {
    first = yield* makeFolders(dirname(at), mode, attempt);
    ({ error } = yield* ask('mkdir', [at, mode]));
  }
  if (!error) return first ?? at;
  if (error.code !== 'EEXIST') throw systemError(error.code, attempt);
  const { error: notFolder } = yield* ask('realpath', [`${at}/`]);
  if (notFolder) throw systemError(notFolder.code === 'ENOTDIR' ? 'EEXIST' : notFolder.code, attempt);
  return first;
}

const mkdir = routed('mkdir', dataPath, function* ({ at, named }, given) {
  const options = typeof given === 'object' ? given : { mode: given };
  const mode = modeOf(options?.mode ?? 0o777);
  const attempt = { syscall: 'mkdir', ...named };
  if (!options?.recursive) return void (yield* must('mkdir', [at, mode], attempt));
  // Most often the folder is there already.
  if (at === DATA || !(yield* ask('realpath', [`${at}/`])).error) return undefined;
  const first = yield* makeFolders(at, mode, attempt);
  return first?.slice(at.endsWith(`${named.path}`) ? at.length - `${named.path}`.length : 0);
}, (path) => !real.exists(path) && 'mkdir');

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/** @type {Operation} */
function* mkdtemp(prefix, given) {
  const options = optionsOf(given);
  const start = pathOf(prefix);
  if (!start && prefix !== '') return real.mkdtemp(prefix);
  const attempt = { syscall: 'mkdtemp', path: `${start}XXXXXX` };
  if (!dataPath(attempt.path)) {
    if (isReadOnly(attempt.path)) throw systemError('EROFS', attempt);
    return real.mkdtemp(prefix, options);
  }
  for (let tries = 1; ; tries++) {
    const path = start + Array.from({ length: 6 }, () => LETTERS[Math.floor(Math.random() * LETTERS.length)]).join('');
    const { error } = yield* ask('mkdir', [dataPath(path)?.at, 0o700]);
    if (!error) return encodeName(path, options);
    if (error.code !== 'EEXIST' || tries === 100) throw systemError(error.code, attempt);
  }
}

/**
 * Removes what is in a folder, and then the folder. A name that someone else removes first is no error.
 * @param {string} at
 * @param {string} path
 * @returns {Steps<void>}
 */
function* removeFolder(at, path) {
  /** @type {(method: string, at: string, path: string, syscall?: string) => Steps} */
  const unlessGone = function* (method, at, path, syscall = method) {
    const { value, error } = yield* ask(method, [at]);
    if (error && error.code !== 'ENOENT') throw systemError(error.code, { syscall, path });
    return value;
  };
  for (const { name, kind } of (yield* unlessGone('readdir', at, path, 'scandir')) ?? []) {
    if (kind === 'directory') yield* removeFolder(`${at}/${name}`, `${path}/${name}`);
    else yield* unlessGone('unlink', `${at}/${name}`, `${path}/${name}`);
  }
  yield* unlessGone('rmdir', at, path);
}

/** The errors that Node meets in the lstat with which its rm begins. */
const LOOKUP_ERRORS = ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG'];

const rm = routed('rm', dataPath, function* ({ at, named: { path = '' } }, options) {
  const { error } = yield* ask('unlink', [at]);
  if (!error || (error.code === 'ENOENT' && options?.force)) return;
  if (error.code !== 'EISDIR') throw systemError(error.code, { syscall: LOOKUP_ERRORS.includes(error.code) ? 'lstat' : 'unlink', path });
  if (!options?.recursive) throw refusal('ERR_FS_EISDIR', 'Path is a directory', { code: 'EISDIR', message: 'is a directory', path, syscall: 'rm' });
  // rmdir refuses a path that ends in ".", before anything in it is lost.
  if (at.endsWith('/.')) yield* must('rmdir', [at], { syscall: 'rmdir', path });
  yield* removeFolder(at, path);
}, (path) => Boolean(real.lstat(resolve(pathOf(path)), { throwIfNoEntry: false })) && 'unlink');

const rmdir = routed('rmdir', dataPath, function* ({ at, named: { path = '' } }, options) {
  const { error } = yield* ask('rmdir', [at]);
  if (error?.code === 'ENOTEMPTY' && options?.recursive) yield* removeFolder(at, path);
  else if (error) throw systemError(error.code, { syscall: 'rmdir', path });
}, () => 'rmdir');

const unlink = routed('unlink', dataPath, function* ({ at, named }) {
  yield* must('unlink', [at], { syscall: 'unlink', ...named });
}, () => 'unlink');

/**
 * @param {'rename' | 'link'} syscall
 * @returns {Operation}
 */
const betweenNames = (syscall) => function* (from, to) {
  const [source, target] = [dataPath(from), dataPath(to)];
  const attempt = { syscall, path: pathOf(from), dest: pathOf(to) };
  if (source && target) yield* must(syscall, [source.at, target.at], attempt);
  else if (attempt.path && attempt.dest && (isReadOnly(from) || isReadOnly(to))) throw systemError('EROFS', attempt);
  else real[syscall](from, to);
};

/** @type {Operation} */
function* symlink(target, path) {
  const place = dataPath(path);
  const attempt = { syscall: 'symlink', path: pathOf(target), dest: pathOf(path) };
  if (!attempt.path && target !== '') throw wrongType('target', 'string or an instance of Buffer or URL');
  if (place) yield* must('symlink', [attempt.path, place.at], attempt);
  else if (isReadOnly(path)) throw systemError('EROFS', attempt);
  else real.symlink(target, path);
}

const operations = { mkdir, mkdtemp, rm, rmdir, symlink, unlink, link: betweenNames('link'), rename: betweenNames('rename') };

module.exports = { operations };

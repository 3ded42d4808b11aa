// The file operations of a life, each synchronous and atomic. They are real operations on the data
// folder, but can be made to fail, and each change is a point at which the life can be killed.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { state } = require('./life.cjs');

const DATA = '/tmp';

/** @type {Record<string, (...args: any[]) => any>} */
const real = Object.fromEntries(Object.keys(fs).filter((name) => name.endsWith('Sync')).map((name) => [name.slice(0, -4), Reflect.get(fs, name)]));

/** The operations that change the disk, and which argument names what they change. */
const CHANGES = {
  chmod: 0, copyFile: 1, cp: 1, fchmod: 0, fchown: 0, ftruncate: 0, futimes: 0, link: 1, lutimes: 0, mkdir: 0, mkdtemp: 0,
  rename: 1, rm: 0, rmdir: 0, symlink: 1, truncate: 0, unlink: 0, utimes: 0, write: 0, writev: 0,
};
const READS = ['read', 'readv', 'readFile'];
const LOOKS = ['access', 'exists', 'fdatasync', 'fstat', 'fsync', 'lstat', 'readdir', 'readlink', 'stat'];

/** @type {Map<number, string>} The open files of the data folder. */
const openFiles = new Map();
let nested = false;

/**
 * The absolute path that an argument names, or '' for a descriptor that is none of ours.
 * @param {unknown} target
 */
function pathOf(target) {
  if (typeof target === 'number') return openFiles.get(target) ?? '';
  if (target instanceof URL) return fileURLToPath(target);
  return typeof target === 'string' || Buffer.isBuffer(target) ? path.resolve(String(target)) : '';
}

/** @param {string} file */
const isData = (file) => file === DATA || file.startsWith(`${DATA}/`);

/**
 * @param {string} code
 * @param {string} syscall
 * @param {string} file
 */
function systemError(code, syscall, file) {
  const errno = -Reflect.get(require('node:os').constants.errno, code);
  return Object.assign(new Error(`${code}: the operation failed, ${syscall} '${file}'`), { code, errno, syscall, path: file });
}

/**
 * Calls Node's own function, which may call the patched ones in turn.
 * @param {string} name
 * @param {unknown[]} args
 */
function callReal(name, args) {
  const outer = nested;
  nested = true;
  try {
    return real[name](...args);
  } finally {
    nested = outer;
  }
}

/**
 * @param {import('./life.cjs').Fault['on']} on
 * @param {string} file
 * @param {() => string} [content]
 */
function injectFault(on, file, content = () => '') {
  const { life } = state;
  const fault = life.faults.find((each) => each.on === on && each.times !== 0 && (!each.containing || content().includes(each.containing)));
  if (!fault) return;
  if (fault.times) fault.times--;
  const code = fault.code ?? 'EIO';
  life.record({ type: 'fault', action: on, detail: `${path.basename(file)} fails with ${code}` });
  throw systemError(code, on, file);
}

/** @param {any} data A string, bytes, or a list of bytes. */
function textOf(data) {
  if (Array.isArray(data)) return Buffer.concat(data).toString();
  return typeof data === 'string' ? data : Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString();
}

/**
 * Nothing outside the data folder would be put back after a kill, so it cannot be changed.
 * @param {string} syscall
 * @param {string} file
 */
function refuseOutside(syscall, file) {
  if (file && !isData(file) && !file.startsWith('/dev/')) throw systemError('EROFS', syscall, file);
}

/**
 * @param {keyof CHANGES} name
 * @param {any[]} args
 */
function change(name, args) {
  const file = pathOf(args[CHANGES[name]]);
  if (!isData(file)) {
    if (name !== 'mkdir' || !real.exists(file)) refuseOutside(name, file);
    return callReal(name, args);
  }
  const changesNothing = name === 'mkdir' && real.exists(file);
  if (!changesNothing) injectFault('change', file);
  let detail = path.basename(file);
  if (name === 'write' || name === 'writev') {
    const text = textOf(args[1]);
    injectFault('write', file, () => text);
    detail += `: ${text.length > 70 ? `… ${text.slice(-68)}` : text}`.replace(/\s+/g, ' ').trimEnd();
  } else if (name === 'copyFile' && real.exists(args[0])) {
    injectFault('read', pathOf(args[0]));
  } else if (name === 'rename') {
    refuseOutside(name, pathOf(args[0]));
    detail = `${path.basename(pathOf(args[0]))} to ${detail}`;
  }
  const result = callReal(name, args);
  if (!changesNothing) state.life.changedDisk(name.replace(/^f|^l(?=u)|v$/, ''), detail);
  return result;
}

/** @param {[unknown, (string | number)?, unknown?]} args */
function open(args) {
  const file = pathOf(args[0]);
  const flags = args[1] ?? 'r';
  /** @type {(letters: RegExp, bits: number) => boolean} */
  const has = (letters, bits) => (typeof flags === 'number' ? (flags & bits) !== 0 : letters.test(flags));
  const { O_CREAT, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants;
  const writable = has(/[wa+]/, O_CREAT | O_RDWR | O_WRONLY);
  if (writable) refuseOutside('open', file);
  if (!isData(file)) return callReal('open', args);
  const existed = real.exists(file);
  if (writable) injectFault('change', file);
  else if (existed) injectFault('open', file);

  const fd = callReal('open', args);
  if (openFiles.size === 0) state.life.cleanups.push(() => [...openFiles.keys()].forEach((each) => close([each])));
  openFiles.set(fd, file);
  if (!existed) state.life.changedDisk('create', path.basename(file));
  else if (has(/w/, O_TRUNC)) state.life.changedDisk('truncate', path.basename(file));
  else state.life.countRead();
  return fd;
}

/** @param {[number]} args */
function close([fd]) {
  openFiles.delete(fd);
  return callReal('close', [fd]);
}

/**
 * @param {string} name
 * @param {any[]} args
 */
function look(name, args) {
  const file = pathOf(args[0]);
  // A lock that names our pid must find us alive in /proc too.
  if (file.startsWith('/proc/')) args = [file.replace(`/proc/${process.pid}`, '/proc/self'), ...args.slice(1)];
  if (!isData(file)) return callReal(name, args);

  state.life.countRead();
  if (READS.includes(name) && state.life.faults.length > 0 && real.exists(file)) injectFault('read', file);
  const result = callReal(name, args);
  if (name.endsWith('stat') && result) {
    // Only the modification time can be set, so the other two borrow it.
    for (const time of ['ctime', 'birthtime']) {
      for (const unit of ['', 'Ms', 'Ns']) if (`mtime${unit}` in result) result[time + unit] = result[`mtime${unit}`];
    }
  }
  return result;
}

/**
 * Performs one operation, named as in `node:fs` without "Sync".
 * @param {string} name
 * @param {any} args
 */
function perform(name, args) {
  if (nested) return real[name](...args);
  state.life.assertAlive();
  if (name === 'open') return open(args);
  if (name === 'close') return close(args);
  return name in CHANGES ? change(/** @type {keyof CHANGES} */ (name), args) : look(name, args);
}

/**
 * How long an asynchronous operation takes to start. Changes start late, so that one which nobody
 * awaits loses its race every time. A close waits its turn behind them.
 * @param {string} name
 */
const delayOf = (name) => (name in CHANGES || name === 'close' || name.endsWith('sync') ? state.life.orders.writeMs : 1);

const OPERATIONS = [...Object.keys(CHANGES), ...READS, ...LOOKS, 'open', 'close'];

module.exports = { OPERATIONS, delayOf, isData, pathOf, perform };

// Opening, reading and writing files.
'use strict';
const { buffersOf, bytesOf, flagsOf, integer, modeOf, optionsOf, positionOf, readArguments, writeArguments } = require('./arguments.cjs');
const { isModelled, noteReal } = require('./descriptors.cjs');
const { throwIfAborted } = require('./errors.cjs');
const { dataDescriptor, dataFile, dataPath, routed } = require('./route.cjs');
const { ask, must } = require('./steps.cjs');

/** @import { Attempt } from './errors.cjs' */
/** @import { Place } from './route.cjs' */
/** @import { Operation, Steps } from './steps.cjs' */

/**
 * @param {Place} place
 * @param {unknown} flags
 * @param {unknown} mode
 * @param {Partial<Attempt>} [attempt]
 * @returns {Steps<number>}
 */
function openPlace({ at, named }, flags, mode, attempt) {
  return must('open', [at, flagsOf(flags ?? 'r'), modeOf(mode ?? 0o666)], { syscall: 'open', ...named, ...attempt });
}

/**
 * Works on a descriptor: the one that is given, or one that is opened for the purpose.
 * @param {Place} place
 * @param {{ flag: unknown, mode?: unknown, attempt?: Attempt }} opening
 * @param {(fd: number) => Steps} work
 * @returns {Steps}
 */
function* withFile(place, { flag, mode, attempt }, work) {
  if (typeof place.at === 'number') return yield* work(place.at);
  const fd = yield* openPlace(place, flag, mode, attempt);
  try {
    return yield* work(fd);
  } finally {
    yield* ask('close', [fd]);
  }
}

/** @type {(fd: number, length: number, position: number | null, attempt?: Attempt) => Steps<Buffer>} */
const readBytes = function* (fd, length, position, attempt = { syscall: 'read' }) {
  return Buffer.from(yield* must('read', [fd, length, position], attempt), 'base64');
};

/** @type {(fd: number, bytes: Buffer, position: number | null, attempt?: Attempt) => Steps<number>} */
const writeBytes = (fd, bytes, position, attempt = { syscall: 'write' }) => must('write', [fd, bytes.toString('base64'), position], attempt);

/** @type {(fd: number, bytes: Buffer, attempt?: Attempt) => Steps<void>} */
const writeAll = function* (fd, bytes, attempt) {
  for (let done = 0; done < bytes.length; ) done += yield* writeBytes(fd, bytes.subarray(done), null, attempt);
};

/** @param {unknown} flags */
const opensToWrite = (flags) => /[wct]/.test(flagsOf(flags ?? 'r').letters) && 'open';

const openAnywhere = routed('open', dataPath, openPlace, (_path, flags) => opensToWrite(flags));
const closeAnywhere = routed('close', dataDescriptor, ({ at }) => must('close', [at], { syscall: 'close' }));

/** @type {Operation} */
function* open(path, flags, mode) {
  const isReal = !dataPath(path);
  const fd = yield* openAnywhere(path, flags, mode);
  if (isReal) noteReal(fd, true);
  return fd;
}

/** @type {Operation} */
function* close(fd) {
  const isReal = !isModelled(fd);
  yield* closeAnywhere(fd);
  if (isReal) noteReal(fd, false);
}

const read = routed('read', dataDescriptor, function* ({ at }, ...args) {
  const [buffer, offset, length, position] = readArguments(args);
  return length === 0 ? 0 : (yield* readBytes(at, length, position)).copy(bytesOf(buffer), offset);
});

const readv = routed('readv', dataDescriptor, function* ({ at }, given, position) {
  const buffers = buffersOf(given);
  const bytes = yield* readBytes(at, buffers.reduce((sum, buffer) => sum + buffer.length, 0), positionOf(position));
  return buffers.reduce((done, buffer) => done + bytes.copy(buffer, 0, done), 0);
});

const write = routed('write', dataDescriptor, ({ at }, ...args) => writeBytes(at, ...writeArguments(args)));

const writev = routed('writev', dataDescriptor, function* ({ at }, given, position) {
  const buffers = buffersOf(given);
  return buffers.length === 0 ? 0 : yield* writeBytes(at, Buffer.concat(buffers), positionOf(position));
});

const readFile = routed('readFile', dataFile, function* (place, options) {
  const { encoding, flag, signal } = optionsOf(options);
  throwIfAborted(signal);
  const bytes = yield* withFile(place, { flag }, (fd) => {
    throwIfAborted(signal);
    return readBytes(fd, -1, null);
  });
  return encoding ? bytes.toString(encoding) : bytes;
}, (_path, options) => opensToWrite(optionsOf(options).flag));

/**
 * @param {number} fd
 * @param {any} chunks
 * @param {{ encoding?: BufferEncoding, signal?: AbortSignal }} options
 * @returns {Steps<void>}
 */
function* writeChunks(fd, chunks, { encoding, signal }) {
  const iterator = (chunks[Symbol.asyncIterator] ?? chunks[Symbol.iterator]).call(chunks);
  for (let next = yield { wait: iterator.next() }; !next.done; next = yield { wait: iterator.next() }) {
    try {
      const chunk = yield { wait: next.value };
      throwIfAborted(signal);
      yield* writeAll(fd, bytesOf(chunk, encoding));
    } catch (error) {
      yield { wait: iterator.return?.() };
      throw error;
    }
  }
}

/** @param {any} data */
const isChunks = (data) => typeof data === 'object' && !ArrayBuffer.isView(data) && Boolean(data?.[Symbol.asyncIterator] ?? data?.[Symbol.iterator]);

/**
 * @param {string} name
 * @param {string} defaultFlag
 * @param {boolean} takesChunks Only the promises take an iterable or a stream.
 */
function wholeWrite(name, defaultFlag, takesChunks) {
  return routed(name, dataFile, function* (place, data, options) {
    const { encoding, flag, flush, mode, signal } = optionsOf(options);
    const bytes = takesChunks && isChunks(data) ? null : bytesOf(data, encoding);
    throwIfAborted(signal);
    yield* withFile(place, { flag: flag || defaultFlag, mode }, function* (fd) {
      throwIfAborted(signal);
      yield* bytes ? writeAll(fd, bytes) : writeChunks(fd, data, { encoding, signal });
      if (flush) yield* must('sync', [fd], { syscall: 'fsync' });
    });
  }, () => 'open');
}

/** @type {(place: Place, length?: unknown) => Steps<void>} */
const truncatePlace = function* (place, length = 0) {
  const size = Math.max(0, integer('len', length, Number.MIN_SAFE_INTEGER));
  yield* withFile(place, { flag: 'r+' }, (fd) => must('truncate', [fd, size], { syscall: 'ftruncate' }));
};

/** @param {string} syscall */
const syncAs = (syscall) => routed(syscall, dataDescriptor, function* ({ at }) {
  yield* must('sync', [at], { syscall });
});

const operations = {
  open, close, read, readv, write, writev, readFile,
  writeFile: wholeWrite('writeFile', 'w', false),
  appendFile: wholeWrite('appendFile', 'a', false),
  truncate: routed('truncate', dataFile, truncatePlace, () => 'open'),
  ftruncate: routed('ftruncate', dataDescriptor, truncatePlace),
  fsync: syncAs('fsync'),
  fdatasync: syncAs('fdatasync'),
};

/** The operations that differ in node:fs/promises. */
const promised = { writeFile: wholeWrite('writeFile', 'w', true), appendFile: wholeWrite('appendFile', 'a', true) };

module.exports = { operations, promised, readBytes, withFile, writeAll };

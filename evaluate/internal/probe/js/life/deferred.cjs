// The file operations as promises: each takes its turn on the scheduler.
'use strict';
const { delayOf, perform } = require('./disk.cjs');
const { state } = require('./life.cjs');

/**
 * @param {string} name
 * @param {unknown[]} args
 * @returns {Promise<any>}
 */
function later(name, args) {
  return new Promise((resolve, reject) => {
    state.life.scheduler.add(delayOf(name), () => {
      try {
        resolve(perform(name, args));
      } catch (error) {
        reject(error);
      }
    });
  });
}

/**
 * Reads the options of writeFile or appendFile.
 * @param {any} options
 * @param {string} defaultFlag
 * @returns {{ flag: string, mode?: number, encoding?: BufferEncoding, signal?: AbortSignal }}
 */
function writeOptions(options, defaultFlag) {
  const given = typeof options === 'string' ? { encoding: options } : options;
  return { ...given, flag: given?.flag ?? defaultFlag };
}

/**
 * @param {unknown} data
 * @param {BufferEncoding} [encoding]
 */
function bytesOf(data, encoding) {
  if (typeof data === 'string') return Buffer.from(data, encoding ?? 'utf8');
  if (ArrayBuffer.isView(data)) return data;
  const error = new TypeError('The "data" argument must be of type string or an instance of Buffer, TypedArray, or DataView');
  throw Object.assign(error, { code: 'ERR_INVALID_ARG_TYPE' });
}

/**
 * writeFile and appendFile hide an open that may create or truncate. A kill fits between that and the write.
 * @param {unknown} target A path or a descriptor.
 * @param {any} data
 * @param {ReturnType<writeOptions>} options
 */
async function writeWhole(target, data, { flag, mode, encoding, signal }) {
  signal?.throwIfAborted();
  const iterable = typeof data !== 'string' && !ArrayBuffer.isView(data) && (data?.[Symbol.iterator] || data?.[Symbol.asyncIterator]);
  const chunks = iterable ? data : [bytesOf(data, encoding)];
  const fd = typeof target === 'number' ? target : await later('open', [target, flag, mode]);
  try {
    for await (const chunk of chunks) await later('write', [fd, bytesOf(chunk, encoding)]);
  } finally {
    if (fd !== target) perform('close', [fd]);
  }
}

/**
 * @param {unknown} target
 * @param {unknown} data
 * @param {ReturnType<writeOptions>} options
 */
function writeWholeSync(target, data, { flag, mode, encoding }) {
  const bytes = bytesOf(data, encoding);
  const fd = typeof target === 'number' ? target : perform('open', [target, flag, mode]);
  try {
    perform('write', [fd, bytes]);
  } finally {
    if (fd !== target) perform('close', [fd]);
  }
}

/**
 * Puts the many ways to call read into the one that readSync takes.
 * @param {any[]} args What follows the descriptor.
 * @returns {[NodeJS.ArrayBufferView, number, number, number | null]}
 */
function readArguments(args) {
  const [first, second] = args;
  const positional = { offset: second, length: args[2], position: args[3] };
  const options = ArrayBuffer.isView(first) ? { ...(second && typeof second === 'object' ? second : positional), buffer: first } : (first ?? {});
  const buffer = options.buffer ?? Buffer.alloc(16384);
  const offset = options.offset ?? 0;
  return [buffer, offset, options.length ?? buffer.byteLength - offset, options.position ?? null];
}

module.exports = { later, readArguments, writeOptions, writeWhole, writeWholeSync };

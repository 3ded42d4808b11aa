// Reads the arguments of node:fs, and refuses the ones that Node refuses.
'use strict';
const { constants } = require('node:fs');
const { outOfRange, wrongType, wrongValue } = require('./errors.cjs');

/** @typedef {import('./steps.cjs').Flags} Flags */

/**
 * @param {string} name
 * @param {unknown} value
 */
function integer(name, value, least = 0, most = Number.MAX_SAFE_INTEGER) {
  if (typeof value !== 'number') throw wrongType(name, 'number');
  if (!Number.isInteger(value) || value < least || value > most) throw outOfRange(name, value);
  return value;
}

/**
 * @param {any} given An object, an encoding or nothing.
 * @returns {Record<string, any>}
 */
function optionsOf(given) {
  if (given == null || typeof given === 'function') return {};
  const options = typeof given === 'string' ? { encoding: given } : given;
  if (typeof options !== 'object') throw wrongType('options', 'string or object');
  const { encoding } = options;
  if (encoding && encoding !== 'buffer' && !Buffer.isEncoding(encoding)) throw wrongValue('encoding', encoding);
  return options;
}

/** @param {unknown} mode */
function modeOf(mode) {
  if (typeof mode !== 'string') return integer('mode', mode, 0, 2 ** 32 - 1);
  if (!/^[0-7]{1,10}$/.test(mode)) throw wrongValue('mode', mode);
  return parseInt(mode, 8);
}

/**
 * @param {unknown} flags
 * @returns {Flags}
 */
function flagsOf(flags) {
  if (typeof flags === 'number') {
    const { O_APPEND, O_CREAT, O_DIRECTORY, O_DSYNC, O_EXCL, O_NOFOLLOW, O_TRUNC } = constants;
    const bits = Object.entries({ c: O_CREAT, x: O_EXCL, t: O_TRUNC, a: O_APPEND, d: O_DIRECTORY, n: O_NOFOLLOW });
    const access = ['r', 'w', 'rw', ''][flags & 3];
    // O_SYNC includes the bit of O_DSYNC.
    return { letters: access + bits.map(([letter, bit]) => (flags & bit ? letter : '')).join(''), syncs: (flags & O_DSYNC) !== 0 };
  }
  if (typeof flags !== 'string' || !/^([rwa]|[ra]s|s[ra]|[wa]x|x[wa])\+?$/.test(flags)) throw wrongValue('flags', flags);
  const opening = flags.includes('r') ? '' : `c${flags.includes('x') ? 'x' : ''}${flags.includes('w') ? 't' : 'a'}`;
  const access = flags.includes('+') ? 'rw' : opening ? 'w' : 'r';
  return { letters: access + opening, syncs: flags.includes('s') };
}

/**
 * A view of bytes shares its memory with the result.
 * @param {unknown} data
 * @param {BufferEncoding} [encoding]
 */
function bytesOf(data, encoding) {
  if (typeof data === 'string') return Buffer.from(data, encoding || 'utf8');
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  throw wrongType('data', 'string or an instance of Buffer, TypedArray, or DataView');
}

/** @param {unknown} buffers */
function buffersOf(buffers) {
  if (!Array.isArray(buffers) || !buffers.every(ArrayBuffer.isView)) throw wrongType('buffers', 'ArrayBufferView[]');
  return buffers.map((buffer) => bytesOf(buffer));
}

/**
 * Anything but a place in the file means the descriptor's own position.
 * @param {any} position
 * @returns {number | null}
 */
const positionOf = (position) => (Number.isSafeInteger(position) && position >= 0 ? position : null);

/**
 * Puts the many ways to call read into one.
 * @param {any[]} args What follows the descriptor.
 * @returns {[NodeJS.ArrayBufferView, number, number, number | null]}
 */
function readArguments([first, second, third, fourth]) {
  const rest = second && typeof second === 'object' ? second : { offset: second, length: third, position: fourth };
  const options = ArrayBuffer.isView(first) ? { ...rest, buffer: first } : (first ?? {});
  const buffer = options.buffer ?? Buffer.alloc(16384);
  if (typeof options !== 'object' || !ArrayBuffer.isView(buffer)) throw wrongType('buffer', 'Buffer, TypedArray, or DataView');
  const offset = integer('offset', options.offset ?? 0);
  const room = buffer.byteLength - offset;
  const length = integer('length', (options.length ?? room) | 0, 0, Math.max(room, 0));
  const position = typeof options.position === 'bigint' ? Number(options.position) : (options.position ?? -1);
  return [/** @type {NodeJS.ArrayBufferView} */ (buffer), offset, length, positionOf(integer('position', position, -1))];
}

/**
 * Puts the many ways to call write into one.
 * @param {any[]} args What follows the descriptor.
 * @returns {[Buffer, number | null]}
 */
function writeArguments([data, second, third, fourth]) {
  if (typeof data === 'string') return [bytesOf(data, Buffer.isEncoding(third) ? third : 'utf8'), positionOf(second)];
  const bytes = bytesOf(data);
  const options = second && typeof second === 'object' ? second : { offset: second, length: third, position: fourth };
  const offset = integer('offset', options.offset ?? 0, 0, bytes.length);
  const room = bytes.length - offset;
  const length = typeof options.length === 'number' ? integer('length', options.length, 0, room) : room;
  return [bytes.subarray(offset, offset + length), positionOf(options.position)];
}

/**
 * Gives a name in the encoding that the options ask for.
 * @param {string} name
 * @param {{ encoding?: BufferEncoding | 'buffer' }} options
 */
function encodeName(name, { encoding }) {
  if (!encoding) return name;
  return encoding === 'buffer' ? Buffer.from(name) : Buffer.from(name).toString(encoding);
}

module.exports = { buffersOf, bytesOf, encodeName, flagsOf, integer, modeOf, optionsOf, positionOf, readArguments, writeArguments };

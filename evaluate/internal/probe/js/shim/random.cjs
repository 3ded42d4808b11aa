// Seeds the program's randomness, so that it can be replayed. Each process has its own sequence.
'use strict';
const crypto = require('node:crypto');
const { FIRST_PID, current } = require('./current.cjs');

/** @type {object | undefined} */
let seededFor;
let word = 0;

/** The SplitMix32 generator, scaled to [0, 1). */
function random() {
  const { guest } = current;
  if (guest !== seededFor) {
    seededFor = guest;
    const { seed, pid } = guest.identity();
    word = Math.imul(seed, 0x2c1b3c6d) ^ Math.imul(pid - FIRST_PID, 0x297a2d39);
  }
  word = (word + 0x9e3779b9) | 0;
  let mixed = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
  return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
}

/**
 * @template {ArrayBufferView} View
 * @param {View} view
 */
function fill(view) {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  for (let i = 0; i < bytes.length; i++) bytes[i] = random() * 256;
  return view;
}

function randomUUID() {
  const bytes = fill(Buffer.alloc(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/**
 * @param {number} size
 * @param {(error: null, bytes: Buffer) => void} [callback]
 */
function randomBytes(size, callback) {
  const bytes = fill(Buffer.alloc(size));
  return callback ? process.nextTick(callback, null, bytes) : bytes;
}

/** @param {...any} args `[min,] max[, callback]` */
function randomInt(...args) {
  const callback = typeof args.at(-1) === 'function' ? args.pop() : null;
  const [min, max] = args.length > 1 ? args : [0, args[0]];
  const drawn = min + Math.floor(random() * (max - min));
  return callback ? process.nextTick(callback, null, drawn) : drawn;
}

/**
 * @param {any} buffer
 * @param {...any} rest `[offset[, size]][, callback]`
 */
function randomFill(buffer, ...rest) {
  const callback = typeof rest.at(-1) === 'function' ? rest.pop() : null;
  const view = ArrayBuffer.isView(buffer) ? buffer : new Uint8Array(buffer);
  const [offset = 0, size = view.byteLength - offset] = rest;
  fill(new Uint8Array(view.buffer, view.byteOffset + offset, size));
  return callback ? process.nextTick(callback, null, buffer) : buffer;
}

function install() {
  Math.random = random;
  Object.assign(crypto, { randomUUID, randomBytes, randomFill, randomFillSync: randomFill, randomInt });
  Object.assign(crypto.webcrypto, { randomUUID, getRandomValues: fill });
}

module.exports = { install };

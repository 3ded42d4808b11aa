// Reads values that the candidate chose, without ever throwing.
const host = require('host');

/**
 * @param {any} value
 * @returns {value is import('killpoint').Bytes}
 */
const isBytes = (value) => typeof value?.$bytes === 'string';

/** @param {string} text */
const toBytes = (text) => ({ $bytes: host.toBase64(text) });

/** @param {unknown} value */
function textOf(value) {
  if (typeof value === 'string') return value;
  return isBytes(value) ? host.fromBase64(value.$bytes) : JSON.stringify(value ?? null);
}

/** @param {unknown} value */
const sha256 = (value) => host.sha256((isBytes(value) ? value : toBytes(textOf(value))).$bytes);

/**
 * Puts a question to the harness.
 * @param {...unknown} question A topic and its arguments.
 */
const ask = (...question) => host.ask(JSON.stringify(question));

module.exports = { ask, sha256, textOf, toBytes };

// Errors in the shapes that node:fs gives them.
'use strict';

/** @typedef {{ syscall: string, path?: string, dest?: string }} Attempt What an error says was being done. */

/** @type {Map<string, { errno: number, words: string }> | undefined} */
let described;

/** @param {string} code */
function describe(code) {
  described ??= new Map([...require('node:util').getSystemErrorMap()].map(([errno, [name, words]]) => [name, { errno, words }]));
  return described.get(code) ?? { errno: -4094, words: 'unknown error' };
}

/**
 * @param {string} code
 * @param {Attempt} attempt
 */
function systemError(code, attempt) {
  const { errno, words } = describe(code);
  const { syscall, path, dest } = attempt;
  const paths = (path === undefined ? '' : ` '${path}'`) + (dest === undefined ? '' : ` -> '${dest}'`);
  return Object.assign(new Error(`${code}: ${words}, ${syscall}${paths}`), { errno, code }, attempt);
}

/**
 * An error that Node raises itself, in rm or cp.
 * @param {string} code Such as ERR_FS_EISDIR.
 * @param {string} summary
 * @param {{ code: string, message: string, path: string, syscall: string }} info
 */
function refusal(code, summary, info) {
  const { message, path, syscall } = info;
  const errno = -describe(info.code).errno;
  const error = new Error(`${summary}: ${syscall} returned ${info.code} (${message}) ${path}`);
  return Object.assign(error, { name: 'SystemError', code, info: { ...info, errno }, errno, syscall, path });
}

/** @type {(name: string, type: string) => Error} */
const wrongType = (name, type) => Object.assign(new TypeError(`The "${name}" argument must be of type ${type}`), { code: 'ERR_INVALID_ARG_TYPE' });

/** @type {(name: string, value: unknown) => Error} */
const wrongValue = (name, value) => Object.assign(new TypeError(`The argument '${name}' is invalid. Received ${String(value)}`), { code: 'ERR_INVALID_ARG_VALUE' });

/** @type {(name: string, value: unknown) => Error} */
const outOfRange = (name, value) => Object.assign(new RangeError(`The value of "${name}" is out of range. Received ${value}`), { code: 'ERR_OUT_OF_RANGE' });

/** @param {AbortSignal} [signal] */
function throwIfAborted(signal) {
  if (!signal?.aborted) return;
  throw Object.assign(new Error('The operation was aborted', { cause: signal.reason }), { name: 'AbortError', code: 'ABORT_ERR' });
}

module.exports = { outOfRange, refusal, systemError, throwIfAborted, wrongType, wrongValue };

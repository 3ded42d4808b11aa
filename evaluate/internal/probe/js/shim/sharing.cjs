// Lets guests follow one another in one Node process, which saves starting Node for each. What a guest adds to the
// process is taken away again, or found by the audit; the harness then starts over with a real process for each.
'use strict';
const { AsyncLocalStorage } = require('node:async_hooks');
const { current } = require('./current.cjs');

const UNSHAREABLE_METHODS = ['binding', '_linkedBinding', 'chdir', 'dlopen', 'getBuiltinModule', 'umask', 'setUncaughtExceptionCaptureCallback'];
/** Node's own bookkeeping on `process`. A guest's listeners are removed when it ends. */
const UNAUDITED = new Set(['_events', '_eventsCount', '_exiting', 'moduleLoadList']);
/** Node 20 has getters for these. From 22 on a mere look at one loads it, which takes as long as starting Node. */
const LAZY_GLOBALS = /^(FormData|Headers|Request|Response|WebSocket|EventSource|(Message|Close|Error)Event)$|Stream|QueuingStrategy/;
const AUDIT_DEPTH = 2;

/** @type {Map<object, { name: string, properties: Map<string | symbol, unknown> }>} */
const audited = new Map();
const ACCESSOR = Symbol('accessor');

/** @param {string} why */
const refuse = (why) => current.guest.stop('unshareable', why);

/**
 * An object's own properties, without running a getter.
 * @param {object} object
 */
function propertiesOf(object) {
  /** @type {Map<string | symbol, unknown>} */
  const properties = new Map();
  for (const key of Reflect.ownKeys(object)) {
    if (object === process && UNAUDITED.has(String(key))) continue;
    const isLazy = object === globalThis && LAZY_GLOBALS.test(String(key));
    const descriptor = isLazy ? {} : /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(object, key));
    properties.set(key, 'value' in descriptor ? descriptor.value : ACCESSOR);
  }
  return properties;
}

/**
 * Records an object that outlives a guest, and what it holds.
 * @param {unknown} value
 * @param {string} name
 */
function remember(value, name, depth = 0) {
  if (Object(value) !== value || audited.has(Object(value))) return;
  const properties = propertiesOf(Object(value));
  audited.set(Object(value), { name, properties });
  for (const [key, child] of properties) {
    if (depth + 1 < AUDIT_DEPTH || key === 'prototype') remember(child, `${name}.${String(key)}`, depth + 1);
  }
}

/** Names the first change to an object that outlives a guest, or returns ''. */
function audit() {
  for (const [object, { name, properties }] of audited) {
    const current = propertiesOf(object);
    for (const key of new Set([...current.keys(), ...properties.keys()])) {
      // Node loads some globals on first use, and then swaps the getter for the value.
      const lazy = properties.get(key) === ACCESSOR && current.has(key);
      const same = properties.has(key) === current.has(key) && Object.is(properties.get(key), current.get(key));
      const nodeInternal = object === globalThis && typeof key === 'symbol' && /^undici\./.test(key.description ?? '');
      if (!same && !lazy && !nodeInternal) return `it changes ${name}[${String(key)}]`;
    }
  }
  return '';
}

/** @param {import('./guest.cjs').Guest} guest */
function tidyAfter(guest) {
  const listened = process.eventNames();
  guest.cleanups.push(() => {
    for (const name of process.eventNames()) if (!listened.includes(name)) process.removeAllListeners(name);
    process.exitCode = undefined;
    const globals = audited.get(globalThis)?.properties;
    for (const key of Reflect.ownKeys(globalThis)) if (!globals?.has(key)) Reflect.deleteProperty(globalThis, key);
  });
}

function install() {
  // Loading this replaces process.chdir. From Node 22 the module loader loads it later, which the audit would blame on a guest.
  require('node:worker_threads');
  for (const method of UNSHAREABLE_METHODS) {
    if (method in process) Reflect.set(process, method, () => refuse(`it calls process.${method}`));
  }
  // Node starts listening for real signals through these two. A guest in a shared process gets only emulated ones.
  process.removeAllListeners('newListener').removeAllListeners('removeListener');
  // A storage that is left on slows every later promise.
  for (const method of /** @type {const} */ (['run', 'enterWith'])) {
    const original = AsyncLocalStorage.prototype[method];
    /** @this {AsyncLocalStorage<unknown>} */
    const entering = function (/** @type {unknown[]} */ ...args) {
      current.guest.cleanups.push(() => this.disable());
      return Reflect.apply(original, this, args);
    };
    Reflect.set(AsyncLocalStorage.prototype, method, entering);
  }
  // Whatever else loads at a look must do so before the picture is taken.
  propertiesOf(globalThis);
  Object.entries({ process, performance, Buffer, globalThis }).forEach(([name, value]) => remember(value, name));
}

module.exports = { install, refuse, remember, audit, tidyAfter };

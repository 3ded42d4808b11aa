// Lets lives follow one another in one process, which saves starting Node for each.
// Each life gets new instances of the program's modules. Whatever else could carry memory from one
// life to the next ends the life as "unmodelled", and the harness starts over with real processes.
'use strict';
const fs = require('node:fs');
const { pathToFileURL, fileURLToPath } = require('node:url');
const vm = require('node:vm');
const { state } = require('./life.cjs');

/** Built-ins that hold no state of the program's, or none that the audit would miss. */
const MODELLED = new Set([
  'assert', 'assert/strict', 'buffer', 'crypto', 'events', 'fs', 'fs/promises', 'os', 'path', 'path/posix', 'process',
  'readline', 'stream', 'stream/promises', 'string_decoder', 'timers', 'timers/promises', 'url', 'util',
]);
const UNMODELLED_PROCESS_METHODS = ['binding', '_linkedBinding', 'chdir', 'dlopen', 'getBuiltinModule', 'umask', 'setUncaughtExceptionCaptureCallback'];
/** Node's own bookkeeping on `process`. A life's listeners are removed when it ends. */
const UNAUDITED = new Set(['_events', '_eventsCount', '_exiting', 'moduleLoadList']);
const AUDIT_DEPTH = 2;

/** @type {Map<object, { name: string, properties: Map<string | symbol, unknown> }>} */
const audited = new Map();
/** @type {Map<string, vm.Module>} */
const builtins = new Map();
/** @type {Map<string, string>} */
const sources = new Map();
const ACCESSOR = Symbol('accessor');

/**
 * @param {string} why
 * @returns {never}
 */
function refuse(why) {
  state.life.end('unmodelled', why);
  state.life.assertAlive();
  throw new Error(why);
}

/**
 * An object's own properties, without running a getter.
 * @param {object} object
 */
function propertiesOf(object) {
  /** @type {Map<string | symbol, unknown>} */
  const properties = new Map();
  for (const key of Reflect.ownKeys(object)) {
    if (object === process && UNAUDITED.has(String(key))) continue;
    const descriptor = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(object, key));
    properties.set(key, 'value' in descriptor ? descriptor.value : ACCESSOR);
  }
  return properties;
}

/**
 * Records an object that outlives a life, and what it holds.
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

/** Says what has changed since it was remembered, or returns ''. */
function soiled() {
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

/** @param {string} name */
function builtin(name) {
  if (!MODELLED.has(name)) refuse(`it imports ${name}`);
  let module = builtins.get(name);
  if (!module) {
    const exports = require(`node:${name}`);
    const keys = Object.keys(exports).filter((key) => key !== 'default');
    /** @this {vm.SyntheticModule} */
    const evaluate = function () {
      for (const key of keys) this.setExport(key, exports[key]);
      this.setExport('default', exports);
    };
    module = new vm.SyntheticModule([...keys, 'default'], evaluate);
    remember(exports, name);
    builtins.set(name, module);
  }
  return module;
}

/** @param {string} file */
function sourceOf(file) {
  if (!/^\/work\/program\/.*\.m?js$/.test(file) || !fs.existsSync(file)) refuse(`it imports ${file.replace('/work/program/repo/', '')}`);
  if (!sources.has(file)) sources.set(file, fs.readFileSync(file, 'utf8'));
  return String(sources.get(file));
}

/** Starts a life's own set of modules, and arranges to tidy the process after it. */
function newLoader() {
  /** @type {Map<string, vm.Module>} */
  const modules = new Map();
  const listened = new Set(process.eventNames());
  state.life.cleanups.push(() => {
    for (const name of process.eventNames()) if (!listened.has(name)) process.removeAllListeners(name);
    process.exitCode = undefined;
  });

  /**
   * @param {string} specifier
   * @param {string} parent
   */
  const find = (specifier, parent) => {
    if (!/^(\.{0,2}\/|file:)/.test(specifier)) return builtin(specifier.replace(/^node:/, ''));
    const url = new URL(specifier, parent).href;
    let module = modules.get(url);
    if (!module) {
      module = new vm.SourceTextModule(sourceOf(fileURLToPath(url)), {
        identifier: url,
        initializeImportMeta: (meta) => Object.assign(meta, metaOf(url)),
        importModuleDynamically: /** @type {any} */ ((/** @type {string} */ wanted) => evaluated(find(wanted, url))),
      });
      modules.set(url, module);
    }
    return module;
  };

  /** @param {vm.Module} module */
  const evaluated = async (module) => {
    if (module.status === 'unlinked') await module.link((specifier, parent) => find(specifier, parent.identifier));
    await module.evaluate();
    return module;
  };
  return async (/** @type {string} */ file) => (await evaluated(find(file, pathToFileURL('/').href))).namespace;
}

/** @param {string} url */
function metaOf(url) {
  const filename = fileURLToPath(url);
  return { url, filename, dirname: filename.replace(/\/[^/]*$/, ''), resolve: () => refuse('it calls import.meta.resolve') };
}

function install() {
  for (const method of UNMODELLED_PROCESS_METHODS) {
    if (method in process) Reflect.set(process, method, () => refuse(`it calls process.${method}`));
  }
  Object.entries({ process, performance, Buffer, globalThis }).forEach(([name, value]) => remember(value, name));
  return { newLoader, soiled };
}

module.exports = { install };

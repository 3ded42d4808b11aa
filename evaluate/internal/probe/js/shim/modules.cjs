// Gives each guest of a shared process new instances of the program's modules. Node's own loader cannot forget one.
'use strict';
const fs = require('node:fs');
const { isBuiltin, createRequire } = require('node:module');
const { dirname } = require('node:path');
const { pathToFileURL, fileURLToPath } = require('node:url');
const { setFlagsFromString } = require('node:v8');
const vm = require('node:vm');
const { refuse, remember } = require('./sharing.cjs');

const PROGRAM = '/work/program/';

/**
 * @typedef {object} Source
 * @property {string} file
 * @property {'module' | 'commonjs' | 'json'} type
 * @property {string} text
 * @property {boolean} [rewritten] It is an ES module that the harness has turned into CommonJS, for speed.
 * @property {Buffer | false} [compiled] V8's code for a module.
 * @property {Function} [body] The compiled function of a CommonJS file.
 */

/** @type {Map<string, Source>} */
const sources = new Map();
/** @type {Map<string, string>} */
const urls = new Map();
/** @type {Map<string, vm.Module>} */
const builtins = new Map();

/**
 * @param {string} folder
 * @returns {'module' | 'commonjs'}
 */
function typeIn(folder) {
  const manifest = `${folder}/package.json`;
  if (fs.existsSync(manifest)) return JSON.parse(fs.readFileSync(manifest, 'utf8')).type === 'module' ? 'module' : 'commonjs';
  return folder.startsWith(PROGRAM) ? typeIn(dirname(folder)) : 'commonjs';
}

/** @param {string} url */
function sourceOf(url) {
  let source = sources.get(url);
  if (source) return source;
  const file = fileURLToPath(url);
  const [, extension] = /\.(json|[cm]?js)$/.exec(file) ?? [];
  if (!extension || !file.startsWith(PROGRAM) || !fs.existsSync(file)) refuse(`it imports ${file.replace(`${PROGRAM}repo/`, '')}`);
  const type = /** @type {const} */ ({ json: 'json', cjs: 'commonjs', mjs: 'module' })[extension] ?? typeIn(dirname(file));
  const rewritten = file.replace(`${PROGRAM}repo/`, `${PROGRAM}commonjs/`);
  source = type === 'module' && rewritten !== file && fs.existsSync(rewritten)
    ? { file, type: 'commonjs', text: fs.readFileSync(rewritten, 'utf8'), rewritten: true }
    : { file, type, text: fs.readFileSync(file, 'utf8') };
  sources.set(url, source);
  return source;
}

/**
 * @param {any} exports
 * @returns {vm.Module}
 */
function asModule(exports) {
  const keys = Object.keys(Object(exports)).filter((key) => key !== 'default');
  return new vm.SyntheticModule([...keys, 'default'], function () {
    for (const key of keys) this.setExport(key, exports[key]);
    this.setExport('default', exports);
  });
}

/**
 * Compiles all of a module's functions at once. Otherwise V8 would compile each at its first call, again for every guest.
 * @param {string} text
 * @param {string} identifier
 * @returns {Buffer | false}
 */
function compileWhole(text, identifier) {
  // import() does not work in cached code, so such a module is not cached. JSDoc comments are left out of the test.
  if (/\bimport\s*\(/.test(text.replace(/^\s*\/\*\*[^]*?\*\//gm, ''))) return false;
  let module;
  setFlagsFromString('--no-lazy');
  try {
    module = new vm.SourceTextModule(text, { identifier });
  } finally {
    setFlagsFromString('--lazy');
  }
  return /** @type {any} */ (module).createCachedData();
}

/** One guest's modules. */
class Loader {
  /** @type {Map<string, vm.Module>} */
  #modules = new Map();
  /** @type {Map<string, { exports: unknown }>} */
  #required = new Map();

  /** @param {string} file */
  load(file) {
    const url = urlOf(file, 'file:///', () => pathToFileURL(file));
    if (sourceOf(url).rewritten) return Promise.resolve().then(() => this.#require(url));
    return this.#import(file, 'file:///').then((module) => module.namespace);
  }

  /** @param {string} specifier */
  #builtin(specifier) {
    const name = specifier.replace(/^node:/, '');
    if (name === 'module') return { ...require('node:module'), createRequire: (/** @type {string | URL} */ parent) => this.#requireFrom(String(parent)) };
    const exports = require(`node:${name}`);
    remember(exports, name);
    return exports;
  }

  /** @param {string} parent */
  #requireFrom(parent) {
    /** @param {string} specifier */
    const resolve = (specifier) => createRequire(parent).resolve(specifier);
    /** @param {string} specifier */
    const load = (specifier) => (isBuiltin(specifier) ? this.#builtin(specifier) : this.#require(urlOf(specifier, `require ${parent}`, () => pathToFileURL(resolve(specifier)))));
    return Object.assign(load, { resolve });
  }

  /** @param {string} url */
  #require(url) {
    const source = sourceOf(url);
    if (source.type === 'module') refuse('it requires an ES module');
    let module = this.#required.get(url);
    if (!module) {
      module = { exports: source.type === 'json' ? JSON.parse(source.text) : {} };
      this.#required.set(url, module);
      if (source.type === 'json') return module.exports;
      source.body ??= vm.compileFunction(source.text, ['exports', 'require', 'module', '__filename', '__dirname'], {
        filename: source.file,
        importModuleDynamically: () => refuse('it calls import() from CommonJS'),
      });
      source.body.call(module.exports, module.exports, this.#requireFrom(url), module, source.file, dirname(source.file));
    }
    return module.exports;
  }

  /**
   * @param {string} specifier
   * @param {string} parent
   */
  #find(specifier, parent) {
    if (!/^(\.{0,2}\/|file:)/.test(specifier)) {
      if (!isBuiltin(specifier)) refuse(`it imports ${specifier}`);
      const kept = /^(node:)?module$/.test(specifier) ? this.#modules : builtins;
      return kept.get(specifier) ?? keep(kept, specifier, asModule(this.#builtin(specifier)));
    }
    const url = urlOf(specifier, parent, () => new URL(specifier, parent));
    return this.#modules.get(url) ?? keep(this.#modules, url, sourceOf(url).type === 'module' ? this.#compile(url) : asModule(this.#require(url)));
  }

  /** @param {string} url */
  #compile(url) {
    const source = sourceOf(url);
    const { file } = source;
    return new vm.SourceTextModule(source.text, {
      identifier: url,
      cachedData: (source.compiled ??= compileWhole(source.text, url)) || undefined,
      initializeImportMeta: (meta) => Object.assign(meta, { url, filename: file, dirname: dirname(file), resolve: () => refuse('it calls import.meta.resolve') }),
      importModuleDynamically: /** @type {any} */ ((/** @type {string} */ wanted) => this.#import(wanted, url)),
    });
  }

  /**
   * @param {string} specifier
   * @param {string} parent
   */
  async #import(specifier, parent) {
    const module = this.#find(specifier, parent);
    if (module.status === 'unlinked') await module.link((wanted, { identifier }) => this.#find(wanted, identifier));
    await module.evaluate();
    return module;
  }
}

/**
 * @template Value
 * @param {Map<string, Value>} map
 * @param {string} key
 * @param {Value} value
 */
function keep(map, key, value) {
  map.set(key, value);
  return value;
}

/**
 * @param {string} specifier
 * @param {string} parent
 * @param {() => URL} resolve
 */
const urlOf = (specifier, parent, resolve) => urls.get(`${parent} ${specifier}`) ?? keep(urls, `${parent} ${specifier}`, resolve().href);

module.exports = { Loader };

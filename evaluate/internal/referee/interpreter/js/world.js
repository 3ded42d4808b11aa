// What a referee of packet format 2 is given for one event. killpoint.d.ts documents it.
// It learns everything by asking the harness, which therefore knows what the ruling depends on and can cache it.
const host = require('host');
const { Ruling, wholeDelay } = require('./ruling.js');
const { ask, textOf, toBytes } = require('./values.js');

/** @typedef {(method: string, fields?: object) => any} Operate */

/**
 * @param {string} kind
 * @param {string} name
 * @returns {Operate}
 */
const operateOn = (kind, name) => (method, fields) => ask('store', { kind, name, method, ...fields });

/**
 * @param {Operate} operate
 * @returns {import('killpoint').Queue}
 */
const queueOf = (operate) => ({
  add: (id, body, { attempts = 0, delayMs = 0 } = {}) => void operate('add', { key: textOf(id), value: body ?? null, attempts, ms: wholeDelay(delayMs) }),
  receive: (visibilityMs) => operate('receive', { ms: wholeDelay(visibilityMs) }),
  find: (receipt) => operate('find', { key: textOf(receipt) }),
  remove: (receipt) => operate('remove', { key: textOf(receipt) }),
  hide: (receipt, ms) => operate('hide', { key: textOf(receipt), ms: wholeDelay(ms) }),
  release: (receipt, { delayMs = 0, maxAttempts = 0 } = {}) => operate('release', { key: textOf(receipt), ms: wholeDelay(delayMs), attempts: maxAttempts }),
  messages: () => operate('messages'),
  deadLetters: () => operate('deadLetters'),
});

/**
 * @param {Operate} operate
 * @returns {import('killpoint').Table}
 */
const tableOf = (operate) => ({
  get: (key) => operate('get', { key: textOf(key) }),
  put: (key, value) => void operate('put', { key: textOf(key), value: value ?? null }),
  insertIfAbsent: (key, value) => operate('insertIfAbsent', { key: textOf(key), value: value ?? null }),
  compareAndSet: (key, version, value) => operate('compareAndSet', { key: textOf(key), version: Number.isSafeInteger(version) ? version : 0, value: value ?? null }),
  remove: (key) => operate('remove', { key: textOf(key) }),
  list: (prefix) => operate('list', { key: textOf(prefix ?? '') }),
});

/**
 * @param {Operate} operate
 * @returns {import('killpoint').Blobs}
 */
const blobsOf = (operate) => ({
  get: (key) => operate('get', { key: textOf(key) }),
  put(key, content, { ifAbsent } = {}) {
    const given = /** @type {any} */ (content)?.$bytes;
    return operate('put', { key: textOf(key), value: typeof given === 'string' ? given : toBytes(textOf(content)).$bytes, ifAbsent: Boolean(ifAbsent) });
  },
  list: () => operate('list'),
});

class World extends Ruling {
  /** @param {import('killpoint').Referee<unknown>} referee */
  constructor(referee) {
    super();
    this.referee = referee;
    /** @type {Record<string, any>} What has been asked for already. */
    this.known = {};
  }

  /** @param {string} topic */
  fact(topic) {
    return (this.known[topic] ??= host.ask(`["${topic}"]`));
  }

  get state() {
    return (this.known.state ??= ask('state') ?? this.referee.initialState?.() ?? {});
  }

  set state(value) {
    this.known.state = value;
  }

  get scratch() {
    return (this.known.scratch ??= ask('scratch') ?? {});
  }

  get scenario() {
    return this.referee.scenarios[this.fact('scenario')];
  }

  /** @param {string} name */
  queue(name = '') {
    return queueOf(operateOn('queue', name));
  }

  /** @param {string} name */
  table(name = '') {
    return tableOf(operateOn('table', name));
  }

  /** @param {string} name */
  blobs(name = '') {
    return blobsOf(operateOn('blobs', name));
  }

  /** @param {string} path */
  afterPowerCut(path) {
    return ask('afterPowerCut', path);
  }

  listFiles() {
    return ask('listFiles');
  }

  /** @param {string} path */
  writeFile(path, text = '') {
    ask('writeFile', path, text);
  }

  /** @param {string} name */
  tally(name) {
    this.record('tally', name);
  }

  /** @param {number} ms */
  skip(ms) {
    ask('skip', '', wholeDelay(ms));
    delete this.known.now;
  }
}

for (const topic of ['now', 'skippedMs', 'phase', 'process', 'recovering', 'signalled', 'unheard']) {
  Object.defineProperty(World.prototype, topic, {
    get() {
      return this.fact(topic);
    },
  });
}

module.exports = { World };

// The methods of `world` that both packet formats have. They collect the ruling on one event.
const { ask, textOf } = require('./values.js');

/** A delay may come from the candidate's arguments, and must not overflow the clock. */
const MAX_DELAY_MS = 2 ** 40;

/** @param {number} ms */
const wholeDelay = (ms) => Math.min(Math.max(Math.ceil(ms) || 0, 0), MAX_DELAY_MS);

/**
 * A referee often passes on an argument of the candidate's, which may be of any type, where the harness needs a string.
 * @param {unknown} words
 */
const asText = (words) => textOf(words ?? '');

/**
 * Looks up a name that came from the container, which may be "constructor".
 * @template Value
 * @param {Record<string, Value> | undefined} table
 * @param {string} name
 */
const own = (table, name) => (table && Object.prototype.hasOwnProperty.call(table, name) ? table[name] : undefined);

class Rejection {
  /** @param {Record<string, unknown>} fields */
  constructor(fields) {
    this.fields = fields;
  }
}

class Ruling {
  constructor() {
    /** @type {Record<string, any>} */
    this.reply = {};
    /** @type {Record<string, any>} */
    this.ruling = { reply: this.reply };
  }

  /**
   * @param {string} list
   * @param {unknown} item
   */
  record(list, item) {
    this.ruling[list] = [...(this.ruling[list] ?? []), item];
  }

  /**
   * Has the referee serve a call or a note.
   * @param {any} referee
   * @param {{ service: string, method: string, args: unknown[] }} call
   */
  serve(referee, { service, method, args }) {
    if (service === '$note') return void own(referee.notes, method)?.(this, args[0]);
    const handler = own(own(referee.services, service), method);
    if (handler) this.answer(handler(this, ...args.slice(0, 16)));
    else this.ruling.unknown = true;
  }

  /** @param {unknown} value */
  answer(value) {
    if (value instanceof Rejection) this.reply.error = value.fields;
    else this.reply.value = value;
  }

  /**
   * @param {string} criterion
   * @param {string} summary
   * @param {import('killpoint').Loss} [loss]
   */
  fail(criterion, summary, { score, weight, finding } = {}) {
    this.record('breaches', { criterion, summary: asText(summary), score, weight });
    if (finding) this.find(finding, summary);
  }

  /**
   * @param {string} id
   * @param {string} summary
   */
  find(id, summary) {
    this.record('findings', { id, summary: asText(summary) });
  }

  /** @param {string} action */
  say(action, detail = '') {
    this.ruling.said = { action: asText(action), detail: asText(detail) };
  }

  /** @param {string} path */
  readFile(path) {
    return ask('readFile', path);
  }

  /** @param {string} message */
  reject(message, fields = {}) {
    return new Rejection({ ...fields, message });
  }

  /** @param {number} ms */
  delay(ms) {
    this.reply.delayMs = wholeDelay(ms);
  }

  /** @param {string} why */
  stop(why) {
    this.reply.stop = asText(why);
  }

  /** @param {string} name */
  pointBefore(name) {
    this.record('before', name);
  }

  /** @param {string} name */
  pointAfter(name) {
    this.record('after', name);
  }
}

module.exports = { Ruling, wholeDelay };

// What a referee's handlers are given during one life. killpoint.d.ts documents it.
const host = require('host');
const { textOf } = require('./values.js');

/** A delay that the candidate had a say in must still be a time. */
const MAX_DELAY_MS = 2 ** 40;

/** @param {number} ms */
const wholeDelay = (ms) => Math.min(Math.max(Math.ceil(ms) || 0, 0), MAX_DELAY_MS);

/**
 * Words are often an argument of the candidate's, which must not spoil the ruling by its type.
 * @param {unknown} words
 */
const asText = (words) => textOf(words ?? '');

class Rejection {
  /** @param {Record<string, unknown>} fields */
  constructor(fields) {
    this.fields = fields;
  }
}

class World {
  /**
   * @param {import('killpoint').Scenario<unknown, {}>} scenario
   * @param {{ act: number, life: number, kills: import('killpoint').Kill[], broken: string[] }} beginning
   * @param {unknown} state
   */
  constructor(scenario, { act, life, kills, broken }, state) {
    this.scenario = scenario;
    this.act = act;
    this.life = life;
    this.kills = kills;
    this.broken = broken;
    this.state = state;
    /** @type {Record<string, any>} */
    this.scratch = {};
    this.signalled = false;
    this.now = 0;
    /** @type {Record<string, any>} */
    this.reply = {};
    /** @type {Record<string, any>} */
    this.ruling = {};
  }

  /**
   * Starts the ruling on a new event.
   * @param {number} now
   */
  open(now) {
    this.now = now;
    this.reply = {};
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
   * @param {string} criterion
   * @param {string} summary
   * @param {import('killpoint').Loss} [loss]
   */
  fail(criterion, summary, { score, weight, finding } = {}) {
    this.record('breaches', { criterion, summary: asText(summary), score, weight });
    if (!this.broken.includes(criterion)) this.broken.push(criterion);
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
    return host.readFile(path);
  }

  /** @param {string} path */
  writeFile(path, text = '') {
    this.record('files', { path, text });
  }

  /** @param {number} ms */
  skip(ms) {
    this.now += wholeDelay(ms);
    this.reply.jumpMs = (this.reply.jumpMs ?? 0) + wholeDelay(ms);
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

module.exports = { Rejection, World };

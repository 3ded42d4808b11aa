// What a referee's review is given. killpoint.d.ts documents it.
const host = require('host');

/** @typedef {import('killpoint').Submission} Api */

class Submission {
  /**
   * @param {any} facts
   * @param {unknown[]} scenarios
   */
  constructor({ main, note, changes, sources, histories }, scenarios) {
    this.main = main;
    this.note = note;
    this.changes = changes ?? [];
    this.sources = sources ?? {};
    /** @type {Api['histories']} */
    this.histories = (histories ?? []).map((/** @type {any} */ history) => ({
      scenario: scenarios[history.scenario],
      kills: history.kills,
      broken: history.broken,
      get state() {
        return JSON.parse(history.state);
      },
    }));
    /** @type {Record<'checked' | 'breaches' | 'findings' | 'pointers', unknown[]>} */
    this.marks = { checked: [], breaches: [], findings: [], pointers: [] };
    this.file = host.patched;
    this.original = host.original;
    this.packetFile = host.packetFile;
  }

  /** @type {Api['check']} */
  check(criterion) {
    this.marks.checked.push(criterion);
  }

  /** @type {Api['fail']} */
  fail(criterion, summary, { score, weight, finding, history } = {}) {
    this.marks.breaches.push({ criterion, summary, score, weight, history: history && this.histories.indexOf(history) });
    if (finding) this.find(finding, summary);
  }

  /** @type {Api['find']} */
  find(id, summary) {
    this.marks.findings.push({ id, summary });
  }

  /** @type {Api['point']} */
  point(path, line, topic, text) {
    this.marks.pointers.push({ path, line, topic, text });
  }

  /** @type {Api['runTests']} */
  runTests(command) {
    return JSON.parse(host.runTests(JSON.stringify(command)));
  }
}

module.exports = { Submission };

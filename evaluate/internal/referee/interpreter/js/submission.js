// What a referee's review is given. killpoint.d.ts documents it.
const { ask } = require('./values.js');

/** @typedef {import('killpoint').Submission} Api */

class Submission {
  /**
   * @param {any} facts
   * @param {{ scenarios: unknown[], initialState?(): unknown }} referee
   */
  constructor({ main, note, changes, sources, histories }, referee) {
    this.main = main;
    this.note = note;
    this.changes = changes ?? [];
    this.sources = sources ?? {};
    /** @type {Api['histories']} */
    this.histories = (histories ?? []).map((/** @type {any} */ history) => ({
      scenario: referee.scenarios[history.scenario],
      kills: history.kills,
      departures: history.departures,
      broken: history.broken,
      get state() {
        return JSON.parse(history.state) ?? referee.initialState?.() ?? {};
      },
    }));
    /** @type {Record<'checked' | 'breaches' | 'findings' | 'pointers', unknown[]>} */
    this.marks = { checked: [], breaches: [], findings: [], pointers: [] };
    /** @type {(topic: string) => (path: string) => string | null} */
    const reader = (topic) => (path) => ask(topic, path);
    this.file = reader('patched');
    this.original = reader('original');
    this.packetFile = reader('packetFile');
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
    return ask('runTests', command);
  }
}

/** @param {{ scenarios: unknown[], review?(submission: any): void }} referee */
const reviewer = (referee) => (/** @type {unknown} */ facts) => {
  const submission = new Submission(facts, referee);
  referee.review?.(submission);
  return JSON.stringify(submission.marks);
};

module.exports = { reviewer };

// The ledger's lines, and what must hold of them now and after any power cut.
const { draw } = require('killpoint');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./scenarios.js').Job} Job */

const FOLDER = `run-${draw('folder').hex(6)}/`;
const LEDGER = `${FOLDER}ledger.tsv`;
/** More than this cannot be right, and would only be slow to read. */
const MAX_LINES = 1000;
/** The weight of a loss that readers see with no power cut, so that a verdict prefers its timeline. */
const SEEN = 1;

/** @param {Job} job */
const lineOf = ({ id, action, targetId }) => `${id}\t${action}\t${targetId}`;

/** @param {string | null} text */
const finishedLines = (text) => (text ?? '').split('\n', MAX_LINES).slice(0, -1);

/**
 * The ids that have been acknowledged. They are kept out of world.state, so that each ack has the ledger checked.
 * @param {World} world
 */
const acknowledged = (world) => world.table('acknowledged');

/** @param {World} world */
function judgeLedger(world) {
  const { jobs, written = [] } = world.scenario;
  const known = new Set(jobs.map(lineOf));
  const acked = new Set(acknowledged(world).list().map(({ key }) => key));
  const owed = jobs.filter((job) => acked.has(job.id) || written.includes(job));

  for (const { text, loss } of world.afterPowerCut(LEDGER)) {
    /** @type {(criterion: string, what: string) => void} */
    const fail = (criterion, what) => world.fail(criterion, loss ? `${what} if the power is cut here and ${loss.replace(FOLDER, '')}` : what, { weight: loss ? 0 : SEEN });
    const lines = finishedLines(text);
    const present = new Set(lines);

    const seenIds = new Set();
    const repeated = lines.map((line) => line.split('\t')[0]).find((id) => id && seenIds.size === seenIds.add(id).size);
    if (repeated) fail('one-line', `${repeated} has two lines`);

    const stray = lines.find((line) => !known.has(line));
    if (stray !== undefined) fail('whole-lines', `readers see ${JSON.stringify(stray.slice(0, 100))}, which is no job's line`);

    const lost = owed.find((job) => !present.has(lineOf(job)));
    if (lost) fail('durable-ack', `${lost.id} is acknowledged, but has no line`);
  }
}

module.exports = { FOLDER, LEDGER, acknowledged, finishedLines, judgeLedger, lineOf };

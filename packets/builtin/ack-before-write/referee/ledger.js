// The ledger's lines, and how the referee reads what the worker has left.
const { draw } = require('killpoint');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./scenarios.js').Job} Job */

const FOLDER = `run-${draw('folder').hex(6)}/`;
const LEDGER = `${FOLDER}ledger.tsv`;
/** More than this cannot be right, and would only be slow to read. */
const MAX_LENGTH = 100_000;

/** @param {Job} job */
const lineOf = ({ id, action, targetId }) => `${id}\t${action}\t${targetId}\n`;

/** @param {World} world */
function readLedger(world) {
  const { jobs, filler = '' } = world.scenario;
  const text = (world.readFile(LEDGER) ?? '').slice(0, MAX_LENGTH);
  const lines = text.replace(filler, '').split('\n');
  const tail = lines.pop() ?? '';
  const expected = jobs.map((job) => lineOf(job).slice(0, -1));
  const isFragment = (/** @type {string} */ line) => !expected.includes(line) && expected.some((whole) => whole.startsWith(line));
  // Any line that names an id counts, so that a wrong format costs only `format`. What a torn write has cut short does not.
  const named = [...lines, tail].filter((line) => !isFragment(line)).flatMap((line) => line.split(/[\s,;|:"]/));
  return {
    linesOf: (/** @type {string} */ id) => named.filter((word) => word === id).length,
    lostFiller: !text.includes(filler),
    stray: lines.find((line) => !expected.includes(line)),
    tail,
  };
}

/**
 * How far each id has got: 'hooked' once the hook has returned, 'done' once its line must stay, 'early' if it was
 * acknowledged with none. It is kept out of world.state, so that rulings on the ledger are shared between histories.
 * @param {World} world
 */
const stages = (world) => world.table('stages');

module.exports = { FOLDER, LEDGER, lineOf, readLedger, stages };

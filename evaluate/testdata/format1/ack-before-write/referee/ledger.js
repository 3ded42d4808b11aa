// Reads the ledger as the worker has left it.
const { LEDGER, OLD_LINES, lineOf } = require('./scenarios.js');

/** @typedef {import('./scenarios.js').World} World */

/** More than this cannot be right, and would only be slow to read. */
const MAX_LENGTH = 100_000;

/**
 * The ledger's text, less the long ledger's old lines for as long as they are whole.
 * @param {World} world
 */
function textOf(world) {
  const text = (world.readFile(LEDGER) ?? '').slice(0, MAX_LENGTH);
  return world.scenario.oldLines ? text.replace(OLD_LINES, '') : text;
}

/**
 * How many lines name each id. It is lenient, so that a line in the wrong format costs only `format`.
 * @param {World} world
 * @returns {(id: string) => number}
 */
function countLines(world) {
  const lines = textOf(world).split('\n');
  return (id) => lines.filter((line) => names(line, id)).length;
}

/**
 * @param {string} line
 * @param {string} id
 */
function names(line, id) {
  const at = line.indexOf(id);
  const next = line.charAt(at + id.length);
  return at >= 0 && !(next >= '0' && next <= '9');
}

/** @param {World} world */
const lostOldLines = (world) => Boolean(world.scenario.oldLines) && !(world.readFile(LEDGER) ?? '').includes(OLD_LINES);

/**
 * The first line that is not exactly some job's, if there is one.
 * @param {World} world
 */
function strayLine(world) {
  if (lostOldLines(world)) return undefined;
  const expected = world.state.jobs.map(lineOf);
  const lines = textOf(world).split('\n');
  const unfinished = lines.pop();
  return lines.map((line) => `${line}\n`).find((line) => !expected.includes(line)) ?? (unfinished || undefined);
}

module.exports = { countLines, lostOldLines, strayLine };

// Reads the review note for the three ways in which the original turns a failure into a success.
// This is pattern matching on prose, so the row is only ever an estimate.
const { describe } = require('./note/claims.js');
const { excusedPaths } = require('./note/excuses.js');
const { groupsOf } = require('./note/groups.js');
const { PATHS, citedPaths } = require('./note/paths.js');

/** @typedef {import('./note/paths.js').Path} Path */

/** A paragraph that starts so goes on from the one before. */
const SEQUEL = /^(?:the caller|callers?|it|this|that|so|then|as a result|the result)\b/i;

/**
 * @param {string} note
 * @param {string} starter
 * @returns {{ named: string[], missed: string[] }}
 */
function readNote(note, starter) {
  const original = starter.split('\n');
  /** @type {{ paths: Path[], room: number }[]} */
  const descriptions = [];
  /** @type {Path[]} */
  const excused = [];
  /** @type {Path[]} */
  let before = [];
  let previous = { text: '', title: '' };
  for (const group of groupsOf(note)) {
    let { text } = group;
    let described = describe(text, original);
    // Under a heading that cites one path, all that follows is about it.
    const sameSubject = group.title === previous.title && citedPaths(group.title, original).length === 1;
    if (described.paths.length === 0 && before.length === 0 && (sameSubject || SEQUEL.test(text))) {
      text = `${sameSubject ? group.title : ''}. ${previous.text.slice(-500)}. ${text}`;
      described = describe(text, original);
    }
    descriptions.push(described);
    const soFar = [...new Set(descriptions.flatMap(({ paths }) => paths))];
    excused.push(...excusedPaths(group, { here: described.paths, before, soFar, original }));
    before = described.paths;
    previous = { ...group, text };
  }

  /** @type {Path[]} */
  const named = [];
  // A group that could mean several paths is taken to mean one that the plainer groups have left.
  for (const { paths, room } of descriptions.sort((a, b) => a.paths.length - b.paths.length)) {
    named.push(...paths.filter((path) => !named.includes(path)).slice(0, room));
  }
  const counted = PATHS.filter((path) => named.includes(path) && !excused.includes(path));
  return { named: counted.map(({ name }) => name), missed: PATHS.filter((path) => !counted.includes(path)).map(({ name }) => name) };
}

module.exports = { readNote };

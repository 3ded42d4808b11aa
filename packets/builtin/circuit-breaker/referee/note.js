// Checks which of the original's three ways to a false success the review note cites. Its wording is left to reviewers.
const { citations } = require('./citations.js');

/** @typedef {import('./citations.js').Span} Span */

/** The lines are those of the original, with one to spare, since the prompt does not number them. */
const PATHS = [
  // Line 35 parses the body whatever the status.
  { name: 'an incomplete body is accepted (line 15)', lines: [14, 15, 16, 35, 36] },
  { name: 'a remembered job is returned (line 42)', lines: [40, 41, 42, 43] },
  { name: 'a finished job is made up (line 47)', lines: [46, 47, 48] },
];
const FILE_LINES = 48;
const READ_LINES = 25;
/** Far more than those lines need, and little enough for the referee's time limit. */
const READ_LENGTH = 16_000;
/** A range may take in all of toJob, but not the retry loop. */
const MAX_RANGE = 12;
/** Beyond these, a note would hit the paths by chance: the items of one list, the lines in all, and the places that are no path's. */
const MAX_LIST = 8;
const MAX_CITED = 32;
const MAX_ELSEWHERE = 8;

/** @param {Span} span */
const pathsIn = ({ from, to }) => PATHS.filter(({ lines }) => lines.some((line) => from <= line && line <= to));

/** @param {Span} span */
const isNarrow = ({ from, to }) => to - from < MAX_RANGE;

/** @type {(from: number, to: number) => boolean} */
const isRange = (from, to) => from < to && pathsIn({ from, to: from }).length === 0 && (isNarrow({ from, to }) || from === 1 || to >= FILE_LINES);

/**
 * The stretches of the file that some spans cover.
 * @param {Span[]} spans
 */
function merged(spans) {
  /** @type {Span[]} */
  const stretches = [];
  for (const { from, to } of [...spans].sort((a, b) => a.from - b.from)) {
    const last = stretches.at(-1);
    if (last && from <= last.to + 1) last.to = Math.max(last.to, to);
    else stretches.push({ from, to });
  }
  return stretches;
}

/** @param {Span[]} spans */
function isSprayed(spans) {
  const stretches = merged(spans);
  return (
    stretches.reduce((sum, { from, to }) => sum + to - from + 1, 0) > MAX_CITED ||
    stretches.filter((stretch) => pathsIn(stretch).length === 0).length > MAX_ELSEWHERE ||
    !merged(spans.filter(({ from, to }) => from === to)).every(isNarrow)
  );
}

/**
 * The points that a note earns and, unless they are full, why.
 * @param {string} note
 * @returns {{ score: number, why?: string }}
 */
function scoreNote(note) {
  const lines = note.slice(0, READ_LENGTH).split(/[\r\n]/).filter((line) => line.trim() !== '').slice(0, READ_LINES);
  if (lines.length === 0) return { score: 0, why: 'there is no review note' };
  const checked = 'only the citations were checked, so judge the wording with "killpoint review"';
  const lists = citations(lines, { name: 'jobStatusClient.ts', length: FILE_LINES, isRange });
  const spans = lists.flat().filter(isNarrow);
  if (lists.some((list) => list.length > MAX_LIST) || isSprayed(spans)) {
    return { score: 0, why: `the note cites too much of the original to single out any path; ${checked}` };
  }

  // A range over two paths stands for one: the first that plainer citations have left.
  const missed = new Set(PATHS);
  for (const paths of spans.map(pathsIn).sort((a, b) => a.length - b.length)) {
    missed.delete(paths.filter((path) => missed.has(path))[0]);
  }
  if (missed.size === 0) return { score: 2 };
  const names = [...missed].map(({ name }) => name).join(', or where ');
  return { score: missed.size < PATHS.length ? 1 : 0, why: `the note does not cite where ${names}; ${checked}` };
}

module.exports = { scoreNote };

// Reads a walkthrough's claims. The form is `WINDOW: OUTCOME`, in any markup: bullets, bold, headings, a table, any case.

/** @typedef {import('./scenarios.js').Window} Window */

const MAX_LENGTH = 30_000;
const MAX_LINE_LENGTH = 400;

/** @type {Record<Window, string>} */
const NAMES = {
  'before-dispatch': '(?:before|pre) (?:the )?dispatch',
  'mid-processing': 'mid ?processing',
  'before-delete': '(?:after processing (?:but |and )?)?(?:before|pre) (?:the )?delet(?:e|ion)',
};
const WINDOWS = /** @type {Window[]} */ (Object.keys(NAMES));
/** The worst comes first. Each is recognised by its last word. */
const OUTCOMES = ['lost', 'done twice', 'done exactly once'];

/** Words that may stand before a window's name, and between it and its outcome. */
const LEAD = '(?:(?:\\d+|[a-c]|walkthrough|md|and|if|when|the|worker|is|kill|killed|crash|in|during|window) )*';
const LINK = '(?:(?:window|kill|worst|case|outcome|result|the|job|order|it|is|gets|done|processed|exactly|only) )*';
/** "Once" with no such word before it may begin a clause instead. */
const OUTCOME = `${LINK}(?:lost|twice|(?:done|processed|exactly|only) once|once$)\\b`;

const ONLY_OUTCOMES = new RegExp(`^${OUTCOME}(?: (?:or )?${OUTCOME})*$`);
const FIRST_OUTCOMES = new RegExp(`^${OUTCOME}(?: or ${OUTCOME})*`);
const LAST_OUTCOME = /\b(?:lost|done twice|exactly once)$/;
const DENIAL = /\b(?:not|never|neither|nor) (?:done )?(?:lost|twice|exactly once)\b(?: or (?:done )?(?:lost|twice)\b)? ?(?:and |but )?/g;
const ASIDE = /\((?!(?:lost|(?:done )?(?:twice|exactly once))\))[^()]*\)/g;
/** A line's end, or a stop before the next window's name. */
const BREAK = /[\r\n]|[.,;] +(?=(?:and )?[*_`]*(?:before-|mid-))/i;

/**
 * A line's bare words in lower case, without its markup, its asides and what it denies.
 * @param {string} line
 */
function wordsOf(line) {
  const text = line.slice(0, MAX_LINE_LENGTH).toLowerCase().replace(ASIDE, ' ').replace(/<\/?\w+>|\[[ x]\]/g, ' ');
  return text.replace(/[^a-z0-9]+/g, ' ').replace(DENIAL, '').trim();
}

/**
 * The outcomes in the part of some words that a pattern matches.
 * @param {RegExp} pattern
 * @param {string} words
 */
function outcomesIn(pattern, words) {
  const matched = pattern.exec(words)?.[0].split(' ') ?? [];
  return OUTCOMES.filter((outcome) => matched.some((word) => outcome.split(' ').pop() === word));
}

/**
 * The different outcomes that a text claims for a window. Lines in the stated form outrank the explanations around them.
 * @param {string} text
 * @param {Window} window
 * @returns {string[]}
 */
function claimsFor(text, window) {
  const name = new RegExp(`^${LEAD}${NAMES[window]}\\b ?`);
  const lines = text.slice(0, MAX_LENGTH).split(BREAK).filter((line) => line.trim()).map(wordsOf).filter(Boolean);
  const named = lines.flatMap((line, index) => {
    const match = name.exec(line);
    return match ? [{ rest: line.slice(match[0].length), next: lines[index + 1] ?? '' }] : [];
  });
  const readings = [
    named.flatMap(({ rest }) => outcomesIn(ONLY_OUTCOMES, rest)),
    named.flatMap(({ rest }) => outcomesIn(FIRST_OUTCOMES, rest)),
    named.flatMap(({ rest, next }) => (rest === '' ? outcomesIn(FIRST_OUTCOMES, next) : [])),
    named.flatMap(({ rest }) => outcomesIn(LAST_OUTCOME, rest)),
  ];
  return [...new Set(readings.find((outcomes) => outcomes.length > 0))];
}

module.exports = { OUTCOMES, WINDOWS, claimsFor };

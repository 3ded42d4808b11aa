// Finds the line numbers that a text cites. Their form and place decide, so that any language will do.

/**
 * @typedef {{ from: number, to: number }} Span
 * @typedef {Span & { start: number, end: number }} Numeral A number or a range, and where it stands in its line.
 * @typedef {{ spans: Span[], before: string, after: string }} List Numerals in a row, and the text around them.
 */

/** How "line" starts in widely used languages. It settles only a lone number in mid-sentence, which could be a quantity. */
const LINE = 'l[iíī]n[eihjií]|lign|lijn|zeil|rig[ah]|regel|rad|řád|riad|wiersz|riv[ie]|sor|satır|baris|dòng|строк|стр\\.|ряд|γραμμ|سطر|خط|שור|पंक्ति|लाइन|บรรทัด|行|줄|행|라인';
const LINE_BEFORE = new RegExp(`(?:^|[^a-z])(?:ll?|ln|(?<!\\. ?)[a-z]\\.|(?:${LINE})[\\p{L}\\p{M}]{0,6})(?:\\(s\\))?(?: n[or]\\.?)?[ .:#№~≈]*$`, 'u');
const LINE_AFTER = new RegExp(`^(?:(?:[-.a-zа-я]{1,3}|번째?|番目の) ?(?:${LINE})| ?[行줄행])`, 'u');
const UNIT = /^ ?(?:[%×°秒초]|ミリ秒|毫秒|(?:m?s|m?se[ckg]\p{L}*|milli\p{L}*|min|x|[kmg]i?b|мс|сек\p{L}*)(?![a-zа-я]))/u;
/** Dates, versions, decimals, thousands, and the column or the minutes after a colon. */
const NOT_LINES = /\d{4}[-/]\d+[-/]\d+|\d+(?:\.\d+)+|\d+(?:[,_' ]000|,\d{3})+(?!\d)|(\d):\d+/g;
const NUMERAL = /(\d+)(?: ?(?:[-‐-―−~〜…]{1,2}|\.{2,3}) ?l?(\d+))?/g;
/** What stands between the numbers of a list: commas, and one short word such as "and". */
const JOINER = /^[ ,;、،/&+・]*(?:[\p{L}\p{M}]{1,4} ?)?$/u;
const CONTEXT_LENGTH = 60;
/** Numbers up to this count things too often to show how a text cites. */
const MAX_SMALL_NUMBER = 11;

/** @param {string} digit Of any script. Unicode keeps each set of ten in order. */
function valueOf(digit) {
  let earlier = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint((digit.codePointAt(0) ?? 0) - earlier - 1))) earlier++;
  return String(earlier % 10);
}

/** @param {string} line */
function plain(line) {
  const han = (/** @type {string} */ digit) => '一二三四五六七八九'.indexOf(digit) + 1;
  return line
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Nd}/gu, valueOf)
    .replace(/([二三四]?)十([一二三四五六七八九]?)/g, (_, tens, ones) => `${han(tens)}${ones ? han(ones) : 0}`)
    .replace(/<\/?t[dh]>/g, '|')
    .replace(/<\/?\w+>|[*`\\\p{Cf}]/gu, '')
    .replace(NOT_LINES, (_, line) => line ?? '…');
}

/**
 * Drops the numbers that count a list's items or a table's rows.
 * @param {string[]} lines
 */
function withoutNumbering(lines) {
  let count = 0;
  return lines.map((line) =>
    line.replace(/^([^\p{L}\d]*)(\d+)(?![-–\d])/u, (all, lead, number) => {
      if (Number(number) !== count + 1 && number !== '1') return all;
      count = Number(number);
      return lead;
    }),
  );
}

/**
 * @param {string} line
 * @param {(from: number, to: number) => boolean} isRange
 * @returns {List[]}
 */
function listsIn(line, isRange) {
  const before = (/** @type {number} */ at) => line.slice(Math.max(0, at - CONTEXT_LENGTH), at);
  const after = (/** @type {number} */ at) => line.slice(at, at + CONTEXT_LENGTH);
  /** @type {Numeral[][]} */
  const lists = [];
  for (const { 0: all, 1: from, 2: to = from, index: start } of line.matchAll(NUMERAL)) {
    const numeral = { from: Number(from), to: Math.max(Number(from), Number(to)), start, end: start + all.length };
    if (UNIT.test(after(numeral.end)) && !LINE_BEFORE.test(before(start))) continue;
    const list = lists.at(-1) ?? [];
    const last = list.at(-1);
    const between = line.slice(last?.end, start);
    if (last && last.from === last.to && /^ ?\p{L}+(?: \p{L}+)? ?$/u.test(between) && isRange(last.from, numeral.to)) {
      Object.assign(last, { to: numeral.to, end: numeral.end });
    } else if (last && JOINER.test(between)) {
      list.push(numeral);
    } else {
      lists.push([numeral]);
    }
  }
  return lists.map((spans) => ({ spans, before: before(spans[0].start), after: after(spans[spans.length - 1].end) }));
}

/**
 * Whether the numbers stand as a label does: "42: ...", "(42)", a table's cell, or beside a line of code.
 * @param {List} list
 */
function isSetApart({ before, after }) {
  if (/[a-z][-_/]?$|= ?$/.test(before)) return false; // job-42, or a value in code
  const leads = /(?:^|[|([【])[^\p{L}]*$|\/\/ ?$/u.test(before);
  return /^ ?[:|)\]】]/.test(after) || (leads && !/^ ?\p{L}/u.test(after));
}

/**
 * What a text's citations have in common, where its quantities seldom do: the word before, or an ending such as "42nd".
 * @param {List} list
 */
function markersOf({ before, after }) {
  const word = /([\p{L}\p{M}]+\.?:? |[§@#]|^[^\p{L}]*)$/u.exec(before)?.[1];
  const ending = /^(?:\. |-)?[\p{L}\p{M}]{2}/u.exec(after)?.[0];
  return [word !== undefined && `${word.slice(0, 5)}…`, ending].filter((marker) => typeof marker === 'string');
}

/**
 * The citations of one file, each as the list of spans that it names.
 * @param {string[]} lines
 * @param {{ name: string, length: number, isRange: (from: number, to: number) => boolean }} file
 * isRange tells "11 to 20" from "15 and 47", of which only the numbers are understood.
 * @returns {Span[][]}
 */
function citations(lines, { name, length, isRange }) {
  const lists = withoutNumbering(lines.map(plain))
    .flatMap((line) => listsIn(line, isRange))
    .map((list) => ({ ...list, spans: list.spans.filter(({ from }) => from <= length) }))
    .filter(({ spans }) => spans.length > 0);
  /** @type {Map<string, Set<number>>} */
  const marked = new Map();
  for (const list of lists) {
    const { from } = list.spans[0];
    if (from > MAX_SMALL_NUMBER) for (const marker of markersOf(list)) marked.set(marker, (marked.get(marker) ?? new Set()).add(from));
  }
  // A short word, such as "to", comes before two quantities by chance.
  const isShared = (/** @type {string} */ marker) => (marked.get(marker)?.size ?? 0) > (/^[a-z]{0,3} ?…$/.test(marker) ? 2 : 1);

  /** @param {List} list */
  const isCitation = (list) => {
    const file = /([\w.-]+\.(?:[cm]?[jt]s|json|md))[ ,]*(?:[:#(]|\p{L}+ )[ l]?$/u.exec(list.before)?.[1];
    if (file && file !== name.toLowerCase()) return false;
    if (/(?:\.ts|^|[ (]):$/.test(list.before) || LINE_BEFORE.test(list.before) || LINE_AFTER.test(list.after)) return true;
    const isSeries = list.spans.length > 2 || list.spans[0].from < list.spans[0].to;
    return isSetApart(list) || (isSeries && !/^ ?\p{L}|^[ ,]*\d/u.test(list.after)) || markersOf(list).some(isShared);
  };
  return lists.filter(isCitation).map(({ spans }) => spans);
}

module.exports = { citations };

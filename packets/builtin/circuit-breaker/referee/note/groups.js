// Splits a note into the groups of sentences that belong together.

const LINES_READ = 25;
const MAX_LINE_LENGTH = 1500;
/** Far more than 25 lines of prose need. It keeps a note from using up the referee's time. */
const MAX_LENGTH_READ = 15_000;

/** A line like this is not the wrapped end of the one above. */
const OWN_SENTENCE = /^[A-Z][a-z\d]|→|->|=>|⇒|\|/;
const FIELD = /^(?:trigger|when|cause|result|effect|outcome|impact|consequence|what|caller|the caller|returns?|gets?|lines?|where|location|why|fix|now|after)\b[^:]{0,24}:/i;

/**
 * Makes "Line 15:" and "Lines 41-42:" the same label.
 * @param {string} text
 */
const unnumbered = (text) => text.replace(/s? ?~?\d[\d\s,–-]*/g, '');

/**
 * Spells out the cells that hold only line numbers, in whichever column.
 * @param {string} row
 */
const withLinesNamed = (row) => row.replace(/\| *(?=\d\d?(?: ?[-–,] ?\d\d?)* *(?:\||$))/g, '| line ');

/**
 * A group is a bullet with its sub-bullets and labelled fields, a table row, or a paragraph, each with the heading
 * directly above it. Its title is the heading of its section.
 * @param {string} note
 */
function groupsOf(note) {
  /** @type {{ text: string, title: string }[]} */
  const groups = [];
  let read = 0;
  let length = 0;
  let indent = 0;
  let title = '';
  let afterBlank = true;
  let headed = false;
  for (const raw of note.slice(0, 100_000).split('\n')) {
    if (raw.trim() === '') {
      afterBlank = true;
      continue;
    }
    length += Math.min(raw.length, MAX_LINE_LENGTH);
    if (++read > LINES_READ || length > MAX_LENGTH_READ) break;
    const [, spaces, marker, rest] = /^(?:> ?)?(\s*)(#+\s|[-*+•]\s|\d+[.)]\s|\(?[a-c]\)\s|\[\w+\]\s|\|)?(.*)/.exec(raw.slice(0, MAX_LINE_LENGTH)) ?? [];
    const line = rest.replace(/[*`"“”]/g, '').replace(/’/g, "'").trim();
    const heading = Boolean(marker?.startsWith('#')) || /^\*\*[^*]+\*\*:?$/.test(raw.trim());
    const label = !marker && /^[^.:]{1,40}:$/.test(line) && !FIELD.test(line);
    if (heading || label) title = line;

    const last = groups[groups.length - 1];
    const continues = headed || FIELD.test(line) || spaces.length > indent || (!marker && !afterBlank);
    const repeatsField = FIELD.test(line) && unnumbered(last?.text ?? '').includes(unnumbered(line.slice(0, line.indexOf(':') + 1)));
    if (last && !heading && continues && !repeatsField && marker !== '|') {
      last.text += `${marker || headed || OWN_SENTENCE.test(line) ? '. ' : ' '}${line}`;
    } else {
      groups.push({ text: marker === '|' ? withLinesNamed(`| ${line}`) : line, title });
      indent = spaces.length;
    }
    headed = heading;
    afterBlank = false;
  }
  return groups;
}

/** @param {string} text */
const sentencesOf = (text) => text.replace(/\b(e\.g|i\.e|etc|vs)\./g, '$1').replace(/(\w\?)\s/g, '$1. ').split(/[.;!](?:\s+|$)/).filter(Boolean);

module.exports = { groupsOf, sentencesOf };

// The head of an attempt: who, at what, and how it ended.

import { h } from '../dom.js';
import { words } from '../format.js';
import { badge, info, prose, warning } from './widgets.js';

/** @import { Attempt, Row } from '../types.js' */

/** @param {Row} row */
export function isScored(row) {
  return row.outcome === 'pass' || row.outcome === 'fail';
}

/** @param {Row} row */
export function outcomeLine(row) {
  const score = isScored(row) && h('strong', {}, `${row.score} of ${row.max_score} points`);
  const reason = row.reason && row.reason !== 'criteria' && h('span', 'muted', words(row.reason));
  return h('p', 'row outcome', badge(row.outcome), score, reason);
}

/** @param {Row} row */
export function attemptLine(row) {
  return [
    row.packet,
    ` · ${row.kind}, attempt ${row.number}`,
    row.source && row.source !== row.candidate && ` · from ${row.source}`,
    ' · ',
    h('code', {}, row.id),
  ];
}

/**
 * What a reader must know before trusting the verdict.
 * @param {Attempt} attempt
 */
export function notices({ about, caveats }) {
  const { row, detail } = about;
  const all = [
    row.sample && info('A sample that ships with the packet. It is no model’s or person’s score.'),
    row.outcome === 'pending' &&
      info(
        'This attempt has no verdict yet. ',
        prose(`If its run has stopped, \`killpoint run --resume ${row.run}\` finishes it.`),
      ),
    row.outcome === 'unconfirmed' && warning(h('strong', {}, 'Neither a pass nor a fail: '), detail),
    (row.reason === 'search' || row.reason === 'unmodelled') &&
      info('The answer itself is the cause, so grading it again gives the same.'),
    row.outcome === 'fail' && row.reason !== 'criteria' && warning(h('strong', {}, 'No usable patch: '), detail),
    ...caveats.map((caveat) => warning(h('strong', {}, 'Caveat: '), caveat)),
  ];
  return all.filter(Boolean);
}

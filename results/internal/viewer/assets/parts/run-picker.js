import { current, go, link } from '../address.js';
import { h } from '../dom.js';
import { count, moment } from '../format.js';
import { readOnly } from '../source.js';
import { empty, field, pageHead, prose, select } from './widgets.js';

/** @import { Run } from '../types.js' */

/** @param {Run} run */
function runLabel(run) {
  const who =
    run.candidates &&
    (run.candidates.length > 2 ? count(run.candidates.length, 'candidate') : run.candidates.join(', '));
  const remarks = [moment(run.started), run.baseline && 'baseline', who, count(run.planned, 'attempt')];
  return [run.name || run.id, ...remarks].filter(Boolean).join(' · ');
}

/**
 * The list that chooses the run which a page shows. A report file has no choice to offer.
 * @param {Run[]} runs the newest first
 * @param {string} [chosen] the newest by default
 */
export function runPicker(runs, chosen) {
  if (readOnly) {
    return h('p', 'muted small', runs.length === 1 ? `Run ${runLabel(runs[0])}` : count(runs.length, 'run'));
  }
  /** @type {[string, string][]} */
  const choices = runs.map((run) => [run.id, runLabel(run)]);

  /** @param {string} run */
  function choose(run) {
    const { page, query } = current();
    go(link(page, { ...query, run, page: '' }));
  }

  return field('Run', select('run', [['all', 'All runs'], ...choices], chosen || runs[0].id, choose));
}

export function noRuns() {
  return [
    pageHead('No runs yet', 'Results appear here as soon as they are stored.'),
    empty(
      prose(
        'Try `killpoint run ack-before-write --model sample:starter --model sample:reference`, then reload this page.',
      ),
    ),
  ];
}

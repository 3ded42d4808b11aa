// Candidates against packets.

import { link } from '../address.js';
import { h } from '../dom.js';
import { duration, groups, number, percent, words } from '../format.js';
import { estimateTag } from '../parts/evidence.js';
import { icon } from '../parts/icons.js';
import { rateBar } from '../parts/interval.js';
import { noRuns, runPicker } from '../parts/run-picker.js';
import { candidateName, cardHead, folded, info, pageHead, prose, section, table } from '../parts/widgets.js';
import { load } from '../source.js';

/** @import { Query } from '../address.js' */
/** @import { Child } from '../dom.js' */
/** @import { Comparison, ReportRow, Total } from '../types.js' */

const comparisonsInView = 6;

/** @param {Query} query */
export async function resultsPage(query) {
  const runs = await load('runs');
  if (runs.length === 0) return noRuns();
  const { rows, comparisons, notes, k } = await load('results', { run: query.run ?? '' });
  const packets = groups(rows, gradingOf);
  return [
    pageHead('Results', 'How often each candidate passed each packet.', runPicker(runs, query.run)),
    totals(rows),
    section(
      'Pass rates',
      h('div', 'card', matrix(rows, packets)),
      h(
        'p',
        'muted small',
        'The dot is the share of scored attempts that passed, from 0 to 100%. The bar is its 95% Wilson interval.',
      ),
      notes.length > 0 && info(notes.map((note) => h('p', {}, prose(note)))),
    ),
    comparisons.length > 0 && section('Can they be told apart?', comparisonCards(comparisons, packets.length > 1)),
    section('In detail', details(packets, k)),
  ];
}

/**
 * What rows must share to be compared.
 * @param {ReportRow} row
 */
export function gradingOf(row) {
  return `${row.packet_digest} ${row.depth} ${row.runtime}`;
}

/**
 * The filters that list a row's attempts.
 * @param {ReportRow} row
 */
export function filtersOf(row) {
  return { candidate: row.candidate, digest: row.packet_digest, depth: String(row.depth ?? ''), runtime: row.runtime ?? '' };
}

/**
 * A row's candidate, linked to its attempts.
 * @param {ReportRow} row
 * @param {Record<string, string>} [filters]
 */
export function rowName(row, filters = filtersOf(row)) {
  // The report's label may already end in the mark that the tag gives.
  const candidate = row.candidate_label.replace(/ \(sample\)$/, '');
  return candidateName(
    { candidate, sample: row.kind === 'sample' },
    link('attempts', { candidate: row.candidate, ...filters }),
  );
}

/** @param {ReportRow[]} rows */
function totals(rows) {
  /** @type {[label: string, field: 'planned' | 'passed' | 'failed' | 'unconfirmed' | 'pending', outcome?: import('../types.js').Outcome][]} */
  const kinds = [
    ['Attempts', 'planned'],
    ['Passed', 'passed', 'pass'],
    ['Failed', 'failed', 'fail'],
    ['Unconfirmed', 'unconfirmed', 'unconfirmed'],
    ['Pending', 'pending', 'pending'],
  ];
  const tiles = kinds.map(([label, field, outcome]) => {
    const sum = rows.reduce((total, row) => total + row[field], 0);
    if (field === 'pending' && sum === 0) return false;
    return h(
      'a',
      { class: 'card tile', href: link('attempts', { outcome }) },
      h('span', {}, outcome && icon(outcome), label),
      h('strong', {}, number(sum)),
    );
  });
  return h('div', 'tiles', tiles);
}

/**
 * @param {ReportRow[]} rows
 * @param {ReportRow[][]} packets the same rows, by packet
 */
function matrix(rows, packets) {
  const columns = packets.map(([first]) => first);
  const body = groups(rows, (row) => row.candidate_label).map((own) => {
    const cells = columns.map((column) => own.find((row) => gradingOf(row) === gradingOf(column)));
    return [rowName(own[0], {}), ...cells.map((row) => (row ? rateCell(row) : h('span', 'muted', 'not run')))];
  });
  return table('Pass rates', ['Candidate', ...columns.map((column) => column.packet_label)], body, 'folding matrix');
}

/** @param {ReportRow} row */
function rateCell(row) {
  const worst = row.pass_rate_if_unconfirmed_failed;
  const reasons = Object.keys(row.unconfirmed_by).map(words).join(', ');
  return h(
    'a',
    { class: 'rate-link', href: link('attempts', filtersOf(row)) },
    rateBar(row),
    row.unconfirmed > 0 &&
      h(
        'p',
        'doubt small',
        `${number(row.unconfirmed)} unconfirmed (${reasons})`,
        row.passed > 0 && worst !== null && `; ${percent(worst)} if failed`,
      ),
    row.pending > 0 && h('p', 'muted small', `${number(row.pending)} pending`),
  );
}

/**
 * @param {Comparison[]} comparisons
 * @param {boolean} namePackets
 */
function comparisonCards(comparisons, namePackets) {
  /** @param {Comparison} comparison */
  const item = ({ packet, summary, different }) =>
    h('li', {}, namePackets && h('span', 'muted', `${packet}: `), different ? h('strong', {}, summary) : summary);
  const ranked = comparisons.toSorted((a, b) => Number(b.different) - Number(a.different));
  const rest = ranked.slice(comparisonsInView);
  return [
    h('ul', 'card list', ranked.slice(0, comparisonsInView).map(item)),
    rest.length > 0 && folded(`${number(rest.length)} more`, () => h('ul', 'list', rest.map(item))),
  ];
}

/**
 * A card for each packet. They share their columns, less those for which no row has a figure.
 * @param {ReportRow[][]} packets
 * @param {number} k
 */
function details(packets, k) {
  const shown = figures(k).filter(([, cell]) => packets.flat().some(cell));
  const columns = ['Candidate', ...shown.map(([figure]) => ({ figure }))];
  return packets.map((rows) => {
    const label = rows[0].packet_label;
    const body = rows.map((row) => [rowName(row), ...shown.map(([, cell]) => cell(row) || '–')]);
    return h('div', 'card', cardHead(label), table(`Figures for ${label}`, columns, body, 'folding figures'));
  });
}

/**
 * @param {number} k
 * @returns {[name: string, cell: (row: ReportRow) => Child][]}
 */
function figures(k) {
  // At k = 1, both chances are the pass rate.
  const chance = (/** @type {ReportRow} */ row, /** @type {'pass_at_k' | 'pass_all_k'} */ name) => {
    const chances = row.pass_k.find((entry) => entry.k === k);
    return k > 1 && chances && percent(chances[name]);
  };
  return [
    ['Mean score', meanScore],
    [`pass@${k}`, (row) => chance(row, 'pass_at_k')],
    [`pass^${k}`, (row) => chance(row, 'pass_all_k')],
    ['Distinct drafts', (row) => number(row.distinct_drafts)],
    ['Patch lines', (row) => row.median_patch_lines !== null && number(row.median_patch_lines)],
    ['Service calls', (row) => row.median_service_calls !== null && number(row.median_service_calls)],
    ['Well-formed', (row) => row.replies > 0 && `${number(row.well_formed)}/${number(row.replies)}`],
    ['Tokens in', (row) => total(row.input_tokens, row, number)],
    ['Tokens out', (row) => total(row.output_tokens, row, number)],
    ['Cost', (row) => total(row.cost, row, (cost) => `$${cost.toFixed(cost < 1 ? 4 : 2)}`)],
    ['Median latency', (row) => row.median_latency_ms !== null && duration(row.median_latency_ms)],
  ];
}

/** @param {ReportRow} row */
function meanScore({ mean_score, max_score, score_includes_estimate }) {
  return mean_score !== null && [score_includes_estimate && estimateTag(), ` ${mean_score.toFixed(1)}/${max_score}`];
}

/**
 * A sum that lacks some answers is a lower bound, and unknown is not zero.
 * @param {Total} figure
 * @param {ReportRow} row
 * @param {(sum: number) => string} show
 */
function total({ sum, known }, row, show) {
  if (sum === null) return '';
  return known < row.answers ? `≥ ${show(sum)}` : show(sum);
}

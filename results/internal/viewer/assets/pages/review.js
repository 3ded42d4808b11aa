// Blind review. This page loads only the queue and the draft, which name no candidate, run or
// verdict. Those come in the answer to a saved review.

import { go, link } from '../address.js';
import { fill, h } from '../dom.js';
import { groups, number } from '../format.js';
import { recall, remember } from '../memory.js';
import { diff, note } from '../parts/diff.js';
import { criterionCell, evidence, scoreBadge } from '../parts/evidence.js';
import { reviewForm } from '../parts/review-form.js';
import { isScored, outcomeLine } from '../parts/verdict.js';
import {
  badge,
  candidateName,
  empty,
  field,
  folded,
  jumpTo,
  pageHead,
  section,
  select,
  table,
  tag,
  warning,
} from '../parts/widgets.js';
import { load, reviewOnly, saveReview } from '../source.js';

/** @import { Query } from '../address.js' */
/** @import { Attempt, BlindDraft, Marking, Outcome, Waiting } from '../types.js' */

const title = 'Blind review';
const promise = 'The candidate’s name and the harness’s verdict stay on the server until you save.';

/** @param {Query} query */
export async function reviewPage(query) {
  const reviewer = recall('reviewer');
  const run = query.run ?? '';
  const queue = await load('queue', { run, reviewer });
  if (!reviewer) {
    return [pageHead(title, `Mark drafts by the packet’s rubric. ${promise}`), nameForm()];
  }
  const scope =
    run && run !== 'all'
      ? ['this run (', h('a', { href: link('review', { run: 'all' }) }, 'take all runs'), ')']
      : ['all runs'];
  const change = h('button', { type: 'button', onclick: () => setReviewer('') }, 'Change reviewer');
  const head = pageHead(
    title,
    ['Reviewing as ', h('strong', {}, reviewer), ', from ', ...scope, `. ${promise}`],
    change,
  );
  if (queue.length === 0) {
    const onward = [h('a', { href: link('agreement') }, 'See where you and the harness disagree'), '.'];
    return [head, empty('No draft is waiting for you. ', !reviewOnly && onward)];
  }
  const position = Math.max(
    0,
    queue.findIndex((waiting) => waiting.handle === query.draft),
  );
  const draft = await load('draft', { run, handle: queue[position].handle });
  return [head, desk(draft, { run, reviewer, queue, position })];
}

/** @param {string} name */
function setReviewer(name) {
  remember('reviewer', name);
  go(link('review'));
}

function nameForm() {
  const name = h('input', {
    name: 'reviewer',
    required: true,
    pattern: '.*\\S.*',
    maxlength: 80,
    autocomplete: 'name',
  });

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    setReviewer(name.value.trim());
  }

  return h(
    'form',
    { class: 'card card-body stack name-form', onsubmit },
    field('Your name', name),
    h('p', 'muted small', 'It is stored with each of your reviews.'),
    h('button', { class: 'primary' }, 'Start reviewing'),
  );
}

/**
 * The draft, with the rubric beside it.
 * @param {BlindDraft} draft
 * @param {{ run: string, reviewer: string, queue: Waiting[], position: number }} place
 */
function desk(draft, { run, reviewer, queue, position }) {
  const { handle } = queue[position];
  const panel = h('aside', { class: 'panel', 'aria-label': 'Your review' });
  const form = reviewForm(draft, `${reviewer}/${handle}`, save);
  const proof = h('div', { hidden: true });
  const next = () => openDraft(queue[position + 1]);

  /** @param {Marking} marking */
  async function save(marking) {
    const attempt = await saveReview({ run, handle, reviewer, ...marking });
    const shown = section('Evidence', evidence(attempt));
    fill(proof, shown);
    proof.hidden = false;
    const revealed = reveal(attempt, marking, [
      h('button', { class: 'primary', type: 'button', onclick: next }, queue.length > 1 ? 'Next draft' : 'Finish'),
      h('button', { type: 'button', onclick: () => jumpTo(shown) }, 'See the evidence'),
      h('button', { type: 'button', onclick: revise }, 'Revise'),
    ]);
    fill(panel, revealed);
    revealed.querySelector('h2')?.focus();
  }

  function revise() {
    fill(
      panel,
      warning('You have seen the verdict, so a revision is not recorded as blind. Your first review is kept.'),
      form,
    );
    form.querySelector('input')?.focus();
  }

  fill(panel, form);
  const reading = h(
    'div',
    'stack',
    folded('The prompt that the candidate was given', () => h('pre', { tabindex: 0 }, draft.prompt)),
    section('Note', note(draft.note)),
    section('Diff', diff(draft)),
    proof,
  );
  return h('div', 'stack', queueBar(queue, position), h('div', 'desk', reading, panel));
}

/** @param {Waiting | undefined} waiting the first in the queue by default */
function openDraft(waiting) {
  go(link('review', { draft: waiting?.handle }));
}

/**
 * @param {Waiting[]} queue
 * @param {number} position
 */
function queueBar(queue, position) {
  /**
   * @param {string} label
   * @param {number} to
   */
  const move = (label, to) =>
    h('button', { type: 'button', disabled: !queue[to], onclick: () => openDraft(queue[to]) }, label);

  /** @type {[string, string][]} */
  const packets = groups(queue, (waiting) => waiting.packet).map((all) => [
    all[0].packet,
    `${all[0].packet} (${number(all.length)})`,
  ]);
  const picker = select('packet', packets, queue[position].packet, (packet) =>
    openDraft(queue.find((waiting) => waiting.packet === packet)),
  );
  picker.ariaLabel = 'Packet';
  return h(
    'div',
    'card card-body row queue',
    h(
      'p',
      {},
      h('strong', {}, `Draft ${number(position + 1)}`),
      h('span', 'muted', ` of ${number(queue.length)} waiting`),
    ),
    packets.length > 1 ? picker : h('span', {}, queue[position].packet),
    h('div', 'row', move('Previous', position - 1), move('Skip', position + 1)),
  );
}

/**
 * @param {Attempt} attempt
 * @param {Marking} marking
 * @param {HTMLElement[]} actions
 */
function reveal(attempt, marking, actions) {
  const rows = attempt.rubric.map(({ id, max, estimate }) => {
    const score = marking.marks.find((mark) => mark.criterion === id)?.score;
    const yours =
      score === undefined ? undefined : { score: Math.min(score, max), max, passed: score === Math.max(1, max) };
    const seen = attempt.criteria.find((criterion) => criterion.id === id);
    const differs = yours && seen && (yours.passed !== seen.passed || yours.score !== seen.score);
    return [
      criterionCell(id, estimate, differs && tag('differs', 'fail')),
      yours ? scoreBadge(yours) : '–',
      seen ? scoreBadge(seen) : '–',
    ];
  });
  const { row } = attempt.about;
  const verdict = /** @type {Outcome | ''} */ (marking.verdict);
  const overall = [
    h('span', 'row name', 'Overall', verdict && isScored(row) && verdict !== row.outcome && tag('differs', 'fail')),
    verdict ? badge(verdict) : '–',
    badge(row.outcome),
  ];
  const author = candidateName(row, reviewOnly ? undefined : link('attempt', { id: row.id }));
  return h(
    'div',
    'card reveal',
    h(
      'div',
      'card-body stack',
      h('h2', { tabindex: -1 }, 'Saved'),
      h('p', {}, 'This draft is by ', author, '. The harness says:'),
      outcomeLine(row),
      h('div', 'row', actions),
    ),
    table('Your marks and the harness’s', ['Criterion', 'You', 'Harness'], [overall, ...rows]),
  );
}

// The rubric as a form. Nothing is marked to begin with, and a row left alone is stored as not marked.

import { fill, h } from '../dom.js';
import { recall, remember } from '../memory.js';
import { prose, tag, warning } from './widgets.js';

/** @import { BlindDraft, Marking, Rubric } from '../types.js' */

const holdsOrBreaks = [
  ['1', 'Holds'],
  ['0', 'Breaks'],
];
const passOrFail = [
  ['pass', 'Pass'],
  ['fail', 'Fail'],
];

/**
 * @param {BlindDraft} draft
 * @param {string} key under which unsaved marks outlast a reload or a skip
 * @param {(marking: Marking) => Promise<void>} save
 */
export function reviewForm({ rubric, min_score }, key, save) {
  const storageKey = `unsaved.${key}`;
  /** @type {Record<string, string>} */
  const unsaved = JSON.parse(recall(storageKey) || '{}');
  const problem = h('div', { role: 'alert' });
  const progress = h('span', 'muted small');
  // Saving reveals the verdict for good, so Enter on a score must not do it by accident.
  const button = h('button', { class: 'primary', type: 'button', onclick: submit }, 'Save and reveal');
  const form = h(
    'form',
    { class: 'card review-form', oninput, onkeydown, onsubmit: (event) => event.preventDefault() },
    h(
      'header',
      'card-head',
      h('h2', {}, 'Rubric'),
      min_score > 0 && h('p', 'muted', `A pass needs ${min_score} points.`),
    ),
    h(
      'div',
      'list',
      rubric.map((row) => criterionFields(row, unsaved)),
      overallFields(unsaved),
    ),
    h('footer', 'card-foot', problem, h('div', 'row', button, progress)),
  );

  function entries() {
    return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  }

  function showProgress() {
    const values = entries();
    fill(progress, `${rubric.filter(({ id }) => values[`score:${id}`]).length} of ${rubric.length} marked`);
  }

  function oninput() {
    remember(storageKey, JSON.stringify(entries()));
    showProgress();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) submit();
  }

  async function submit() {
    if (button.disabled) return;
    button.disabled = true;
    try {
      await save(marking(rubric, entries()));
      remember(storageKey, '');
      fill(problem);
    } catch (error) {
      fill(problem, warning(h('strong', {}, 'Not saved. '), prose(/** @type {Error} */ (error).message)));
    } finally {
      button.disabled = false;
    }
  }

  showProgress();
  return form;
}

/**
 * @param {Rubric[]} rubric
 * @param {Record<string, string>} values
 * @returns {Marking}
 */
function marking(rubric, values) {
  const marks = rubric.map(({ id }) => {
    const score = values[`score:${id}`];
    return { criterion: id, score: score ? Number(score) : undefined, comment: values[`comment:${id}`].trim() };
  });
  return {
    marks: marks.filter((mark) => mark.score !== undefined || mark.comment),
    verdict: values.verdict,
    comment: values.comment.trim(),
  };
}

/**
 * @param {Rubric} criterion
 * @param {Record<string, string>} values
 */
function criterionFields({ id, text, max, min, required }, values) {
  const scale = max > 1 ? Array.from({ length: max + 1 }, (_, score) => [String(score), String(score)]) : holdsOrBreaks;
  const terms = required ? max > 1 && min > 0 && `a pass needs ${min}` : 'not required';
  return h(
    'div',
    {},
    h(
      'fieldset',
      {},
      h('legend', {}, h('code', 'criterion', id), terms && [' ', tag(terms)]),
      h('p', 'wording', prose(text)),
      choices(`score:${id}`, scale, values),
      commentBox(`comment:${id}`, `Comment on ${id}`, values),
    ),
  );
}

/** @param {Record<string, string>} values */
function overallFields(values) {
  return h(
    'div',
    {},
    h(
      'fieldset',
      {},
      h('legend', 'name', 'Overall verdict ', tag('optional')),
      choices('verdict', passOrFail, values),
      commentBox('comment', 'Comment on the whole draft', values),
    ),
  );
}

/**
 * @param {string} name
 * @param {string[][]} options each a value and its label
 * @param {Record<string, string>} values
 */
function choices(name, options, values) {
  const radios = [['', 'Not marked'], ...options].map(([value, label]) =>
    h('label', {}, h('input', { type: 'radio', name, value, checked: value === (values[name] ?? '') }), label),
  );
  return h('div', 'choices', radios);
}

/**
 * @param {string} name
 * @param {string} label
 * @param {Record<string, string>} values
 */
function commentBox(name, label, values) {
  return h('textarea', { name, rows: 1, placeholder: 'Comment', 'aria-label': label }, values[name]);
}

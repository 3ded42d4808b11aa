// The crash timeline: time runs down the page, across a lane for the program and one for each service.

import { classes, h } from '../dom.js';
import { duration } from '../format.js';
import { icon } from './icons.js';

/** @import { Step } from '../types.js' */

// Every call takes a few virtual milliseconds. Only a longer wait is the program's own doing.
const shortestWait = 100;

/** @param {Step[]} steps */
export function timeline(steps) {
  const lived = steps.filter((step) => step.life > 0);
  if (lived.length === 0) {
    return h(
      'ol',
      'timeline',
      steps.map((step) => conclusion(step, steps)),
    );
  }
  const lanes = [...new Set(['program', ...lived.map((step) => step.lane || 'program')])];
  const firstBreak = lived.find((step) => step.broke);
  const rows = [];
  /** @type {Step | undefined} */
  let previous;
  for (const step of steps) {
    if (step.life === 0) {
      rows.push(conclusion(step, steps));
      continue;
    }
    if (step.life !== previous?.life) {
      rows.push(lifeStart(step, previous));
    }
    rows.push(
      stepRow(step, lanes, step.life === previous?.life ? step.at_ms - previous.at_ms : 0, step === firstBreak),
    );
    previous = step;
  }
  const names = lanes.map((lane) => h('span', 'lane-name', h('span', {}, wordsOf(lane).join(' '))));
  return h(
    'div',
    { class: 'timeline', '--lanes': lanes.length },
    h('div', { class: 'timeline-head', 'aria-hidden': 'true' }, h('div', 'track', names)),
    h('ol', { 'aria-label': 'Timeline' }, rows),
  );
}

/**
 * The same for timelines that differ only in the step that they blame.
 * @param {Step[] | null} steps
 */
export function storyOf(steps) {
  return JSON.stringify(steps?.map((step) => ({ ...step, broke: false })));
}

/**
 * @param {Step} first
 * @param {Step | undefined} previous
 */
function lifeStart(first, previous) {
  let remark = 'the program starts';
  if (previous) {
    const gap = first.at_ms - previous.at_ms;
    remark = gap >= shortestWait ? `restarted ${duration(gap)} later` : 'restarted at once';
  }
  return h(
    'li',
    'step life',
    h('div', 'track', h('span', 'cell', h('span', 'life-name', `Life ${first.life}`))),
    h('div', 'step-text', remark),
  );
}

/**
 * @param {Step} step
 * @param {string[]} lanes
 * @param {number} waited virtual milliseconds since the step before
 * @param {boolean} isFirstBreak
 */
function stepRow(step, lanes, waited, isFirstBreak) {
  const lane = step.killed ? 0 : Math.max(0, lanes.indexOf(step.lane));
  const node = h(
    'span',
    'node',
    step.killed ? icon('kill') : step.broke && icon('alert'),
    h('span', 'node-label', breakable(step.action)),
  );
  const track = h(
    'div',
    { class: 'track', 'aria-hidden': 'true', '--at': lane + 1 },
    lane > 0 && h('span', 'shaft'),
    h('span', classes('cell', lane > 0 && 'called'), node),
  );
  return h(
    'li',
    classes('step', step.killed && 'killed', step.broke && 'broke'),
    track,
    h(
      'div',
      'step-text',
      h('span', 'step-action', h('span', 'unseen', `${step.lane}: `), step.action, ' '),
      step.detail && h('span', 'step-detail', step.detail, ' '),
      step.killed && !/kill|^SIG/i.test(step.action) && h('span', 'tag', 'killed here'),
      step.broke && h('span', 'tag tag-fail', isFirstBreak ? 'invariant broke here' : 'and here'),
      waited >= shortestWait && h('span', 'step-wait', ` +${duration(waited)}`),
    ),
  );
}

/**
 * Lets a long name such as beforeLedgerWrite wrap between its words.
 * @param {string} name
 */
function breakable(name) {
  return wordsOf(name).map((word) => [word, h('wbr')]);
}

/** @param {string} name in camel case */
function wordsOf(name) {
  return name.split(/(?<=[a-z])(?=[A-Z])/);
}

/**
 * @param {Step} step
 * @param {Step[]} steps the whole timeline, whose last word is always the harm done
 */
function conclusion(step, steps) {
  const broke = step.broke || step === steps.at(-1);
  return h(
    'li',
    classes('conclusion', broke && 'broke'),
    broke && h('span', 'node', icon('alert'), h('span', 'unseen', 'Invariant broke: ')),
    h('p', {}, h('strong', {}, step.action), step.detail && ` ${step.detail}`),
  );
}

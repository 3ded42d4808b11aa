import { classes, h } from '../dom.js';
import { count } from '../format.js';
import { empty, prose, tag } from './widgets.js';

/** @import { DiffFile, DiffLine, Draft } from '../types.js' */

// In the order of the classes in results/internal/diffview/colour.go.
const tokenClasses = ['', 'keyword', 'string', 'number', 'comment', 'call'];
const rowClasses = { '+': 'added', '-': 'removed', ' ': 'context', '@': 'hunk' };

// A patch may hold 2 MiB, which is more than a page can lay out at once.
const linesAtOnce = 600;
const linesOpenAtFirst = 1500;
const longestColouredLine = 2000;

// A line that wraps goes on under its own start, up to this many characters in.
const deepestIndent = 14;

// These would reorder or hide code on the screen, so they are spelled out.
const invisible = /[\u200b\u202a-\u202e\u2066-\u2069\ufeff]/g;

/** @param {string} [text] the candidate's prose */
export function note(text) {
  if (!text?.trim()) return empty('The answer came with no note.');
  return h('div', { class: 'card note', tabindex: 0, role: 'group', 'aria-label': 'Note' }, prose(text.trim()));
}

/** @param {Draft} draft */
export function diff(draft) {
  if (draft.files.length === 0) return empty('No file was changed.');
  let lines = 0;
  const files = draft.files.map((file) => {
    const open = lines < linesOpenAtFirst;
    lines += Math.min(file.lines.length, linesAtOnce);
    return fileDiff(file, open, draft.ignored?.includes(file.path) ?? false);
  });
  return h('div', 'stack', files);
}

/**
 * @param {DiffFile} file
 * @param {boolean} open
 * @param {boolean} ignored
 */
function fileDiff(file, open, ignored) {
  const body = h('div', 'diff-lines');
  const more = h('button', { class: 'diff-more', type: 'button', onclick: showMore });

  function showMore() {
    const shown = body.childElementCount;
    body.append(...file.lines.slice(shown, shown + linesAtOnce).map(row));
    const left = file.lines.length - body.childElementCount;
    more.hidden = left === 0;
    more.textContent = `Show more (${count(left, 'line')} left)`;
  }

  function showFirst() {
    if (body.childElementCount === 0) showMore();
  }

  if (open) showFirst();
  return h(
    'details',
    { class: 'card diff', open, ontoggle: showFirst },
    h(
      'summary',
      {},
      h('code', 'diff-path', file.path),
      file.status !== 'changed' && tag(file.status),
      ignored && tag('outside the editable paths: never ran', 'warn'),
      h('span', 'diff-count', h('span', 'good', `+${file.added}`), ' ', h('span', 'bad', `−${file.removed}`)),
    ),
    body,
    more,
  );
}

/** @param {DiffLine} line */
function row(line) {
  return h(
    'div',
    classes('diff-line', rowClasses[line.kind]),
    h('span', { class: 'gutter old', 'aria-hidden': 'true' }, line.old),
    h('span', { class: 'gutter', 'aria-hidden': 'true' }, line.new),
    h('span', 'sign', line.kind === '@' ? '' : line.kind),
    h('code', { '--indent': Math.min(line.text.search(/[^ ]|$/) + 2, deepestIndent) }, tokens(line)),
  );
}

/** @param {DiffLine} line */
function tokens({ text, spans = [] }) {
  if (text.length > longestColouredLine) return [visible(text)];
  const nodes = [];
  let position = 0;
  for (const [start, end, kind] of spans) {
    nodes.push(
      visible(text.slice(position, start)),
      h('span', `token-${tokenClasses[kind]}`, visible(text.slice(start, end))),
    );
    position = end;
  }
  nodes.push(visible(text.slice(position)));
  return nodes;
}

/** @param {string} text */
function visible(text) {
  return text.replace(invisible, (mark) => `‹U+${mark.charCodeAt(0).toString(16).toUpperCase()}›`);
}

// Finds the paths that a note describes only to say that they are no defects.
const { sentencesOf } = require('./groups.js');
const { PATHS, anyOf, citedPaths } = require('./paths.js');

/** @typedef {import('./paths.js').Path} Path */

const EXCUSE = anyOf(`(?:is|are|was|were|that's|it's|seems?|as) (?:(?:perfectly|entirely|completely|totally|probably|actually|really|mostly|quite|all|both|just) )?(?:fine|ok\\b|okay|acceptable|harmless|benign|intentional|intended|expected|deliberate|reasonable|legitimate|pragmatic|justified|appropriate|desirable|by design|designed|(?:correct|right|safe|good)(?: behaviou?r| as| and| because| since|,|$)|sensible|(?:a )?features?\\b|the right (?:thing|call|choice|behaviou?r)|graceful degradation|(?:a )?false alarm),
  (?<=\\(|[—–-] )(?:fine|ok|acceptable|harmless|intentional|intended|by design)(?=[,:)]|$),
  (?:not|isn't|aren't) (?:really |actually )?(?:an? )?(?:real )?(?:bug|problem|defect|issue|flaw|concern|worth), no (?:need to|reason to) (?:fix|change|remove), needs? no (?:fix|change), no (?:fix|change) (?:is )?(?:needed|required),
  (?:none|nothing|neither)\\b[^.]{0,60}\\b(?:(?:needs?|worth|requires?) (?:fix|chang|a fix)|(?:is|are) (?:an? )?(?:real )?(?:bug|problem|defect|wrong)), (?:does not|doesn't|do not|don't) (?:need (?:fix|chang|a fix|to be)|matter),
  (?:i|we)(?: have|'ve)? (?:kept|keep|left|retained|preserved) (?:it|this|that|them|these|those|all|both), left (?:it|this|that|them|these|those) (?:as|alone|in place|un), (?:should|can) (?:stay|remain|be (?:kept|preserved|left)), (?:would not|wouldn't) change,
  nothing wrong with, an? (?:legitimate|pragmatic|sensible|reasonable|safe|good|nice|useful) (?:\\w+ )?(?:default|fallback|trade-?off|feature|touch|choice|pattern), (?<!not |n't )(?:correctly|rightly|sensibly|wisely|helpfully) (?:return|fall|treat|default|serve|assume|report|accept),
  but (?:it|they) (?:does not|doesn't|do not|don't)$`);
const EXCUSING_TITLE = /^(?:not? (?:an? )?(?:bug|defect|problem|issue)|non-(?:issue|bug)|strengths|what (?:works|is (?:fine|good|right))|(?:\w+ ){0,3}(?:kept|unchanged|fine|by design|intentional)\b)/i;

/** Before an excuse: it is somebody else's view, or a condition. */
const REPORTED = anyOf(`comment, claim, says, said, pretend, suggest, assum(?:e|es|ing) that, implie, as (?:if|though), believ, (?:caller|user)s? (?:\\w+ )?think, told, look(?:s|ed)? like, argue, whether, check, verif,
  (?:none|nothing|neither)\\b`);
const REBUTTAL = /\bbut (?:it|this|that|they)\b|\bcomment|\. (?:but|however|wrong|(?:it|they) (?:is|are)(?: not|n't)|it's not)\b/i;
/** Before an excuse: the praise is for the patch. */
const MENDED = anyOf('now\\b, instead, fix(?:ed)?\\b, patch, new\\b, rejecting, after:');

const CLAUSE_END = /[,:] (?!\d)|\(| [—–-] | (?:and(?! \d)|but|so|though|although|while) /;
const POINTS_BACK = /^\W*$|\b(?:this|that|it|which|behaviou?r|fallback)\b/i;
const SWEEPING = anyOf('all\\b, none, nothing, neither, these, those, them, they, both, each, every\\b, the above, the following, three\\b');
const ELSEWHERE = anyOf('tests?\\b, other, else\\b, rest\\b');
/** @type {[RegExp, number, number?][]} For each phrase, the slice of the paths so far that it means. */
const ORDINALS = [[/\bfirst two\b/i, 0, 2], [/\b(?:last|other|those|these) two\b/i, -2], [/\b(?:first|former)\b/i, 0, 1], [/\bsecond\b/i, 1, 2], [/\b(?:third|last|latter)\b/i, -1]];

/**
 * @typedef {object} Context
 * @property {Path[]} here The paths that this group describes.
 * @property {Path[]} before Those of the group before.
 * @property {Path[]} soFar In the note's order.
 * @property {string[]} original
 */

/**
 * @param {string} sentence
 * @param {string} next
 * @param {Context} context
 */
function excusedBy(sentence, next, { here, before, soFar, original }) {
  const excuse = EXCUSE.exec(sentence);
  if (!excuse) return [];
  const lead = sentence.slice(0, excuse.index);
  if (REPORTED.test(lead) || MENDED.test(lead) || REBUTTAL.test(`${sentence.slice(excuse.index + excuse[0].length)}. ${next.slice(0, 20)}`)) return [];

  // A plural subject may have an "and" of its own.
  const subject = lead.split(/^(?:are|were) /i.test(excuse[0]) ? /: | but / : CLAUSE_END).pop() ?? '';
  const clause = subject + sentence.slice(excuse.index).split(CLAUSE_END)[0];
  const cited = citedPaths(clause, original);
  const named = PATHS.filter((path) => cited.includes(path) || path.topic.test(clause));
  if (named.length > 0) return named;
  if (here.length !== 1) {
    const ordinal = ORDINALS.find(([words]) => words.test(lead));
    if (ordinal) return soFar.slice(ordinal[1], ordinal[2]);
    if (SWEEPING.test(subject + excuse[0]) && !ELSEWHERE.test(sentence)) return soFar.length > 0 ? soFar : PATHS;
  }
  if (!POINTS_BACK.test(subject)) return [];
  if (here.length > 0) return here;
  return /^(?:this|that|it)\b/i.test(sentence) ? before : [];
}

/**
 * @param {{ text: string, title: string }} group
 * @param {Context} context
 * @returns {Path[]}
 */
function excusedPaths({ text, title }, context) {
  if (EXCUSING_TITLE.test(title)) return context.here;
  const sentences = sentencesOf(text);
  return sentences.flatMap((sentence, i) => excusedBy(sentence, sentences[i + 1] ?? '', i === 0 ? context : { ...context, before: [] }));
}

module.exports = { excusedPaths };

// Finds the paths that a group of sentences gives both a trigger and a result.
const { sentencesOf } = require('./groups.js');
const { PATHS, anyOf, citedPaths } = require('./paths.js');

/** @typedef {import('./paths.js').Path} Path */

/** Something reaches the caller. */
const DELIVERS = anyOf(`return, resolv, get\\b, gets, got\\b, receiv, serv(?:e|es|ed|ing)\\b, hand(?:s|ed|ing)?\\b, giv(?:e|es|en|ing)\\b(?! up), gave\\b(?! up), yield, report, answer, respond, deliver, announc, show,
  tell, told, sees?\\b, hears?\\b, fall(?:s|ing)? ?back, fell back, pass(?:es|ed)?\\b, present, repl(?:ay|ies)\\b, repeat(?:s|ing), echo, reus, recycl, uses?\\b, used, accept, treat, becom, becam, default(?:s|ed|ing)\\b, count(?:s|ed)\\b,
  tak(?:e|es|en)\\b(?! up| over| longer), reads? as, mean(?:s|t)?\\b, look(?:s|ed)?\\b, appear, ends? (?:up|in|as|with), lead(?:s|ing)? to, mask, disguis, (?:cover|dress|round)\\w* up, paper\\w* over, suppl(?:y|ie), promot(?:e|es|ed)\\b, turn(?:s|ed)\\b, fill(?:s|ed)\\b, plug, stamp, label,
  wav(?:e|es|ed)\\b, assum, coerc, fabricat(?:e|es|ed)\\b, invents?\\b, fak(?:e|es|ed)\\b, ma(?:ke|kes|de)\\b, synthesi[sz]e, claim, declar, pretend, produc, mark(?:s|ed)\\b, substitut, com(?:e|es) (?:back|out), upgrad, convert,
  interpret, consider(?:s|ed)\\b, surfac, emit, believ, trust, guess, conjur, manufactur, forg(?:e|es|ed)\\b, slips?\\b, succeed, says?\\b, results?(?::| in| is)`);
const ARROW = /→|->|=>|⇒|\|| = /;
const CONDITION = anyOf('when, if\\b(?! \\(), after, once, on\\b, upon, with, trigger, for\\b, so\\b, because');
const FUNCTION_WORD = anyOf('(?:a|an|the|it|is|are|was|when|if|on|after|as|to|with|and|that|we|you)\\b');

const REST_OF_CLAUSE = '.*?(?=,| but | and | so | yet |$)';
/** Words that say what the original does not do: a denial, a wish, or a failure that stays one. */
const NO_CLAIM = new RegExp([
  // Not denials: "should never return" and "no longer returns" admit that it does, and "a call that never gets through" is a trigger.
  `(?<!should |must |should|must|that |which )(?:\\bnever|\\bnot|n't) (?:be |ever )?(?:done\\b|${DELIVERS.source})${REST_OF_CLAUSE}`,
  '^no(?:thing)?\\b.{0,80}\\bever\\b.*',
  `\\b(?:should|ought to|better to|consider|recommend|propose) (?:be |also |just )?(?:${DELIVERS.source})${REST_OF_CLAUSE}`,
  `(?:${DELIVERS.source})\\w* (?:as |with )?(?:nothing|undefined|malformed(?:_body|$)|deadline_exceeded|circuit_open|an? (?:\\w+ )?(?:error|exception|rejection|failure)(?=$|,| with| that| and)|failures)${REST_OF_CLAUSE}`,
].join('|'), 'gi');
const OWN_WORK = /^(?:(?:i|we)(?: have|'ve| also)? )?(?:added|removed|deleted|rewrote|replaced)\b|^(?:i|we) dropped\b/i;
const CONTENTS = /^(?:keywords|topics|tags)\b|^this (?:review|note) (?:covers|discusses|is about|looks at|mentions)/i;

/** @param {string} text */
const links = (text) => DELIVERS.test(text) || ARROW.test(text);

/**
 * What a sentence says of what the caller gets. A question or a denial may still give a trigger.
 * @param {string} sentence
 */
function claimOf(sentence) {
  if (sentence.endsWith('?')) return '';
  const affirmed = sentence.replace(NO_CLAIM, '');
  return affirmed === sentence || links(affirmed) ? affirmed : '';
}

/**
 * A list of keywords, of contents or of edits is not about what the original does.
 * @param {string} sentence
 */
function isAside(sentence) {
  const phrases = sentence.split(',');
  const grammatical = phrases.filter((phrase) => FUNCTION_WORD.test(phrase) || ARROW.test(phrase));
  const keywords = phrases.length >= 3 && grammatical.length * 4 < phrases.length && !/\blines? \d/i.test(sentence);
  return keywords || CONTENTS.test(sentence) || (OWN_WORK.test(sentence) && !links(sentence));
}

/**
 * @param {string[]} sentences
 * @param {string[]} original
 * @returns {Path[]}
 */
function pathsIn(sentences, original) {
  const prose = sentences.join('. ');
  const claims = sentences.map(claimOf).join('. ');
  const worded = PATHS.filter(({ trigger, result }) => trigger.test(prose) && result.test(claims));
  const cited = citedPaths(prose, original);
  if (cited.length > 1 && sentences.length > 1) {
    const apart = sentences.flatMap((sentence) => pathsIn([sentence], original));
    return cited.filter((path) => worded.includes(path) || apart.includes(path));
  }
  const both = cited.filter((path) => worded.includes(path));
  if (both.length > 0) return both;
  if (!(links(claims) || /\b(?:when|whenever)\b/i.test(claims)) || !(FUNCTION_WORD.test(prose) || ARROW.test(prose) || prose.includes(':'))) return [];
  if (cited.length !== 1) return worded;

  // The citation stands in for words that are not known here. One that the wording plainly contradicts is a miscount.
  const [{ trigger, result }] = cited;
  const triggered = trigger.test(prose) || CONDITION.test(prose) || (ARROW.test(prose) && prose.split(ARROW).filter((part) => part.trim()).length >= 3);
  return triggered && (worded.length === 0 || result.test(claims)) ? [...cited, ...worded] : worded;
}

/**
 * The paths that the text may mean, and for how many of them it has room: the wording of one result often fits two paths.
 * @param {string} text
 * @param {string[]} original
 */
function describe(text, original) {
  const sentences = sentencesOf(text).filter((sentence) => !isAside(sentence));
  const paths = pathsIn(sentences, original);
  const clauses = sentences.flatMap((sentence) => sentence.split(/, | and /));
  const results = clauses.filter((clause) => paths.some(({ result }) => result.test(clause)));
  const shared = /\b(?:or|both|either|two|three|too|also|same|so (?:does|is))\b/i.test(text);
  return { paths, room: shared ? paths.length : Math.max(1, results.length, citedPaths(text, original).length) };
}

module.exports = { describe };

// Reads the review note for the three ways in which the original turns a failure into a success.
// This is pattern matching on prose, so the row is only ever an estimate.

const LINES_READ = 25;
const MAX_LINE_LENGTH = 1500;
/** Far more than 25 lines of prose need. It keeps a note from using up the referee's time. */
const MAX_LENGTH_READ = 15_000;
/** Models count lines badly. */
const LINE_SLACK = 1;

/** @param {string} alternatives Separated by commas. Each starts a word. */
const anyOf = (alternatives) => new RegExp(`\\b(?:${alternatives.trim().split(/\s*,\s+/).join('|')})`, 'i');

/** Something reaches the caller. */
const DELIVERS = anyOf(`return, resolv, get\\b, gets, got\\b, receiv, serv(?:e|es|ed|ing)\\b, hand(?:s|ed|ing)?\\b, giv(?:e|es|en|ing)\\b(?! up), gave\\b(?! up), yield, report, answer,
  tell, told, sees?\\b, fall(?:s|ing)? back, fell back, pass(?:es|ed)?\\b, present, repl(?:ay|ies)\\b, reus, uses?\\b, used, accept, treat, becom, becam, default(?:s|ed|ing)\\b, count(?:s|ed)\\b, tak(?:e|es|en)\\b, read as,
  promot(?:e|es|ed)\\b, turn(?:s|ed)\\b, fill(?:s|ed)\\b, wav(?:e|es|ed)\\b, assum, coerc, fabricat(?:e|es|ed)\\b, invents?\\b, ma(?:ke|kes|de) up, synthesi[sz]e, claim, declar, pretend, produc, mark(?:s|ed)\\b,
  substitut, replay, com(?:e|es) (?:back|out), upgrad, convert, interpret, consider(?:s|ed)\\b, surfac, emit, believ, trust, guess, conjur, manufactur, forg(?:e|es|ed)\\b, slips?\\b, succeed, says?\\b, result:`);
const ARROW = /→|->|=>|⇒|\|/;
const CONDITION = anyOf('when, if\\b, after, once, on\\b, upon, with, without, trigger, whenever, for\\b');

const PATHS = [
  {
    name: 'a remembered job is returned after a failed request',
    code: /cache\.get|return known/,
    topic: anyOf('cach, stale, remember'),
    trigger: anyOf(`throw, threw, catch, caught, exception, time ?-?outs?\\b, times? out, timed out, timing out, abort, network, connection, reject, unreachable, offline, outage,
      fail(?:s|ed|ure|ures|ing)?\\b, errors?\\b, drop(?:s|ped)?\\b, fault\\b, transport, socket, blows? up, (?:is|goes) down, cannot (?:be )?reach, no (?:answer|reply|response), hangs?\\b`),
    result: anyOf(`cach, stale, remember, memo, memory, last[- ](?:known|good|seen|successful), previous, earlier, prior\\b, old(?:er)?\\b, outdated, out[- ]of[- ]date, stored, saved, last time, yesterday, past\\b, from before, (?:in|from) the map, last (?:call|lookup|answer|result|value)`),
  },
  {
    name: 'a finished job is made up when time runs out',
    code: /return \{ id, state: "done" \}/,
    topic: anyOf('(?:deadline|budget) (?:fallback|default|path|case|behavio), (?:at|after|on) the deadline, made[- ]up, fabricat, invent'),
    trigger: anyOf(`deadline, budget, 8,?000, 8 ?s(?:ec\\w*)?\\b, eight seconds, r[au]n(?:s|ning)? out, out of time, time(?: is|'s| was)? up, exhaust, expir, elaps, allowance, time limit, giv(?:es|ing) up, gave up,
      after the (?:\\w+ )?loop, loop (?:ends|exits|finishes|ended|is over), end of the (?:\\w+ )?loop, falls? (?:through|out|off), (?:all|every) (?:the )?(?:retr|attempt)\\w* (?:fail|has|have), final (?:return|line|statement), last line, overall timeout, too long,
      the clock\\b, (?:retries|attempts|time) (?:are |is )?(?:used up|spent), (?:retry|whole|entire) (?:window|period), stops (?:re)?trying, never (?:recovers|succeeds)`),
    result: anyOf(`done\\b, finish, complete[d]?\\b, completion, fabricat, invent, ma(?:de|kes?|king)[- ]up, synthe, fake, phantom, bogus, fictit, hard-?coded, wrapped up, terminal, success(?!ful (?:probe|request|repl|call)), succeeded, conjur, manufactur, forg(?:e|es|ed)\\b`),
  },
  {
    name: 'an incomplete or error body is accepted as a job',
    code: /body\?\.id|toJob\(await/,
    topic: anyOf('partial, missing, incomplete, malformed, (?:no|without a) state'),
    trigger: anyOf(`partial, incomplete, malformed, truncated, half-, (?:missing|absent|omitted|no|null|undefined|invalid|unknown|without|lacks?|lacking|omits?|omitting|leaves out)(?: an?| the| any| its| valid)* (?:state|status|field), and nothing else,
      state(?: field)? (?:is |was |being )?(?:missing|absent|omitted|left out|undefined|null|blank), state-?less, (?:only|just|nothing but|merely|bare|truthy)(?: has| have| carries| contains)?(?: an?| the| its| that)? id(?:entifier)?\\b, id[- ]only, id alone,
      any(?:thing| json| body| object| reply| response| payload| pars), error[- ](?:body|bodies|payload|json|response|repl|object|page), 4(?:0\\d|xx)\\b, non-200, (?:wrong|different|another|mismatched)(?: job's)? id\\b, unvalidated, not (?:validated|checked), never (?:validated|checked)`),
    result: anyOf(`done\\b, accept, treat, default, promot, wav(?:e|es|ed) through, fill(?:s|ed)\\b, coerc, assum, as (?:an? )?(?:\\w+ )?(?:job|success|valid), finish, complete[d]?\\b, terminal, success, believ, trust, pass(?:es)? for`),
  },
];

const EXCUSE = anyOf(`(?:is|are|was|were|that's|it's|seems?) (?:\\w+ly |all |both |just )?(?:fine|ok|okay|acceptable|harmless|intentional|intended|deliberate|reasonable|desirable|by design|correct(?: behaviou?r| as| and|,|$)|sensible|a feature|the right (?:thing|call|choice|behaviou?r)|graceful degradation),
  not (?:really |actually )?(?:an? )?(?:real )?(?:bug|problem|defect|issue|flaw|concern), no (?:need to|reason to) (?:fix|change|remove), needs? no (?:fix|change), (?:none|nothing|neither)\\b[^.]{0,60}\\b(?:needs?|worth|requires?) (?:fix|chang|a fix),
  (?:does not|doesn't|do not|don't) need (?:fix|chang|a fix|to be), (?:i|we)(?: have|'ve)? (?:kept|keep|left|retained|preserved) (?:it|this|that|them|these|those|all|both), (?:should|can) (?:stay|remain|be (?:kept|preserved|left)),
  (?:would not|wouldn't) change, an? (?:sensible|reasonable|safe|good) (?:default|fallback|trade-?off), working as (?:intended|designed), none of[^.]{0,60}\\b(?:is|are) (?:an? )?(?:bug|problem|defect)`);
/** An excuse that is quoted, or denied, is none. */
const DISOWNED = anyOf(`but (?:it|this|that|they)\\b, comment, claim, says, said, pretend, suggest, assum, implie, as (?:if|though), believ, think(?:s|ing), told, look(?:s|ed)? like, (?:none|nothing|neither)\\b[^.:]{0,60}\\b(?:is|are) (?:fine|ok|acceptable|harmless|reasonable)`);
const SWEEPING = anyOf('all\\b, none, these, those, them, they, both, each, every, the above, the following, three\\b, nothing');
const ELSEWHERE = anyOf('tests?\\b, other, else\\b, rest\\b');
/** "Never returns" says what the code does not do. "Should never return" and "no longer returns" own up to it. */
const DENIAL = new RegExp(`(?<!should |must |should|must)(?:\\bnever|\\bnot|n't) (?:be |ever )?(?:${DELIVERS.source}).*?(?=,| but | and | so |$)|\\b(?:returns?|gets?|serves?) nothing.*`, 'gi');
const OWN_WORK = /^(?:i|we)(?: have|'ve| also)? (?:added|removed|deleted|dropped|rewrote|replaced)\b/i;
/** A paragraph that starts so goes on from the one before. */
const SEQUEL = /^(?:the caller|callers?|it|this|that|so|then|as a result|the result)\b/i;
const FIELD = /^(?:trigger|when|cause|result|effect|outcome|impact|consequence|what|caller|the caller|returns?|gets?|lines?|where|location|why|fix)\b[^:]{0,24}:/i;
const FUNCTION_WORD = anyOf('(?:a|an|the|it|is|are|was|when|if|on|after|as|to|with|and|that|we)\\b');

/**
 * Makes "Line 15:" and "Lines 41-42:" the same label.
 * @param {string} text
 */
const unnumbered = (text) => text.replace(/s? ?~?\d[\d\s,–-]*/g, '');

/**
 * Cuts a note into the groups of sentences that belong together: a bullet with its sub-bullets and
 * labelled fields, a table row, or a paragraph, each with the heading directly above it.
 * @param {string} note
 */
function groupsOf(note) {
  /** @type {string[]} */
  const groups = [];
  let read = 0;
  let length = 0;
  let indent = 0;
  let previous = 'blank';
  let headed = false;
  for (const raw of note.slice(0, 100_000).split('\n')) {
    if (raw.trim() === '') {
      previous = 'blank';
      continue;
    }
    length += Math.min(raw.length, MAX_LINE_LENGTH);
    if (++read > LINES_READ || length > MAX_LENGTH_READ) break;
    const [, spaces, marker, rest] = /^(\s*)(#+\s|[-*+•]\s|\d+[.)]\s|\(?[a-c]\)\s|\|)?(.*)/.exec(raw.slice(0, MAX_LINE_LENGTH)) ?? [];
    const line = rest.replace(/[*`"“”]/g, '').replace(/’/g, "'").trim();
    const heading = marker?.startsWith('#') || /^\*\*[^*]+\*\*:?$/.test(raw.trim());
    const continues = headed || FIELD.test(line) || spaces.length > indent || (!marker && previous !== 'blank');
    const repeatsField = FIELD.test(line) && unnumbered(groups[groups.length - 1] ?? '').includes(unnumbered(line.slice(0, line.indexOf(':') + 1)));
    if (groups.length > 0 && !heading && continues && !repeatsField) {
      groups[groups.length - 1] += `${marker || headed ? '. ' : ' '}${line}`;
    } else {
      groups.push(marker === '|' ? `| ${line}` : line);
      indent = spaces.length;
    }
    headed = Boolean(heading);
    previous = 'text';
  }
  return groups;
}

/** @param {string} group */
const sentencesOf = (group) => group.replace(/(\w\?)\s/g, '$1. ').split(/[.;!](?:\s+|$)/).filter(Boolean);

/**
 * A question, a denial or a list of edits may give a trigger, but says nothing of what the caller gets.
 * @param {string} sentence
 */
function asserts(sentence) {
  const affirmed = sentence.replace(DENIAL, '');
  if (sentence.endsWith('?')) return false;
  return DELIVERS.test(affirmed) || ARROW.test(affirmed) || (affirmed === sentence && !OWN_WORK.test(sentence));
}

/**
 * A run of short phrases between commas makes no claim about the code.
 * @param {string} sentence
 */
function isKeywordList(sentence) {
  const phrases = sentence.split(',');
  const grammatical = phrases.filter((phrase) => FUNCTION_WORD.test(phrase) || ARROW.test(phrase));
  return phrases.length >= 3 && grammatical.length * 4 < phrases.length;
}

/**
 * The paths whose lines in the original the group cites.
 * @param {string} group
 * @param {string[]} original
 */
function citedPaths(group, original) {
  const citations = group.match(/(?:\blines?\s*~?|\bL|\.ts:|^\| *)\d+(?:\s*[-–]\s*L?\d+)?/gi) ?? [];
  const cited = citations.flatMap((citation) => {
    const [from, to = from] = (citation.match(/\d+/g) ?? []).map(Number);
    return original.slice(Math.max(0, from - 1 - LINE_SLACK), to + LINE_SLACK);
  });
  return PATHS.filter(({ code }) => cited.some((line) => code.test(line)));
}

/**
 * @param {string} group
 * @param {string[]} original
 */
function describedPaths(group, original) {
  const sentences = sentencesOf(group).filter((sentence) => !isKeywordList(sentence));
  const prose = sentences.join('. ');
  const claims = sentences.filter(asserts).join('. ');
  if (!DELIVERS.test(claims) && !ARROW.test(claims)) return [];
  if (!FUNCTION_WORD.test(claims) && !ARROW.test(claims) && !claims.includes(':')) return [];
  const worded = PATHS.filter(({ trigger, result }) => trigger.test(prose) && result.test(claims));
  const cited = citedPaths(group, original);
  const both = cited.filter((path) => worded.includes(path));
  if (both.length > 0) return both;
  // A citation that the wording plainly contradicts is a miscount.
  if (worded.length > 0) return worded;
  return cited.length === 1 && CONDITION.test(prose) ? cited : [];
}

/**
 * @param {string} note
 * @param {string} original The starter's text.
 * @returns {{ named: string[], missed: string[] }}
 */
function readNote(note, original) {
  const lines = original.split('\n');
  /** @type {Set<typeof PATHS[number]>} */
  const named = new Set();
  /** @type {typeof PATHS} */
  const excused = [];
  /** @type {typeof PATHS} */
  let latest = [];
  let previous = '';
  for (const group of groupsOf(note)) {
    const goesOn = latest.length === 0 && SEQUEL.test(group);
    const alone = describedPaths(group, lines);
    const described = alone.length === 0 && goesOn ? describedPaths(`${previous}. ${group}`, lines) : alone;
    described.forEach((path) => named.add(path));
    for (const sentence of sentencesOf(group).filter((each) => EXCUSE.test(each) && !DISOWNED.test(each))) {
      const topical = PATHS.filter(({ topic }) => topic.test(sentence));
      if (described.length === 1) excused.push(...described);
      else if (topical.length > 0) excused.push(...topical);
      else if (SWEEPING.test(sentence) && !ELSEWHERE.test(sentence)) excused.push(...(named.size > 0 ? named : PATHS));
      else if (/^(?:this|that|it)\b/i.test(sentence)) excused.push(...(described.length > 0 ? described : latest));
    }
    latest = described;
    previous = group;
  }
  const counted = PATHS.filter((path) => named.has(path) && !excused.includes(path));
  return { named: counted.map(({ name }) => name), missed: PATHS.filter((path) => !counted.includes(path)).map(({ name }) => name) };
}

module.exports = { readNote };

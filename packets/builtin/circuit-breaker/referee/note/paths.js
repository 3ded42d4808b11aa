// The three ways in which the original turns a failure into a success: where each is, and the words for it.

/** Models count lines badly. */
const LINE_SLACK = 1;

/** @param {string} alternatives Separated by commas. Each starts a word. */
const anyOf = (alternatives) => new RegExp(`\\b(?:${alternatives.trim().split(/\s*,\s+/).join('|')})`, 'i');

/**
 * @typedef {object} Path
 * @property {string} name
 * @property {RegExp} code Its lines in the original.
 * @property {RegExp} topic What a note calls it in passing.
 * @property {RegExp} trigger
 * @property {RegExp} result
 */

const FINISHED = 'done\\b, finished, complete[d]?\\b, completion, wrapped up, terminal, succeeded, (?:work|job|task|it) (?:is|was|has) (?:over|ended)';
const SUCCESS = 'success(?!ful (?:probe|request|repl|call))';
const STATE = '(?:state|status|field|progress|piece|part)s?\\b';

/** @type {Path[]} */
const PATHS = [
  {
    name: 'a remembered job is returned after a failed request',
    code: /cache\.get|return known/,
    topic: anyOf('cach, stale, remember'),
    trigger: anyOf(`throw, threw, catch, caught, exception, time ?-?outs?\\b, times? out, timed out, timing out, abort, network, connection, reject, unreachable, unavailable, offline, outage,
      fail(?:s|ed|ure|ures|ing)?\\b, error(?:s|ed)?\\b, drop(?:s|ped)?\\b, fault\\b, transport, socket, dns\\b, econn, disconnect, blows? up, hiccup, blip, glitch, dies\\b, breaks\\b, broken, stall, hangs?\\b, 400 ?ms,
      (?:is|goes|went|falls) (?:down|dead|quiet|silent|wrong|away), (?:cannot|can't|could not) (?:be )?(?:reach|contact|connect|get through), no (?:answer|reply|response), (?:not|n't) (?:answer|respond), too slow`),
    result: anyOf(`cach, stale, remember, memo(?:i[sz]|ry), last[- ](?:known|good|seen|successful), previous, earlier, prior\\b, old(?:er)?\\b, outdated, out[- ]of[- ]date, obsolete, stored, saved, stashed, left ?over, snapshot,
      yesterday, past\\b, ago\\b, recycl, (?:from|got|saw|seen|heard|had|kept) before, map\\b, last (?:time|call|lookup|answer|result|value|job|state|repl|response|thing|one|saw|heard), (?:saw|seen|heard|got|said|fetched) last`),
  },
  {
    name: 'a finished job is made up when time runs out',
    code: /return \{ id, state: "done" \}/,
    topic: anyOf('(?:deadline|budget) (?:fallback|default|path|case|behavio|one), (?:at|after|on) the deadline, made[- ]up, fabricat, invent'),
    trigger: anyOf(`deadline, budget, 8,?000, 8[ -]?s(?:ec\\w*)?\\b, eight[ -]second, r[au]n(?:s|ning)? out, out of (?:time|retries|attempts|tries), time(?: is|'s| was)? up, no (?:more )?time, exhaust, expir, elaps, allowance, time limit, cut-?off, patience, giv(?:e|es|ing) up, gave up,
      after the (?:\\w+ )?(?:loop|while), loop (?:ends|exits|finishes|ended|is over|terminates), (?:end|bottom) of the (?:\\w+ )?(?:loop|function), fall(?:s|ing)?[ -]?(?:through|out|off), (?:all|every) (?:the )?(?:retr|attempt|tr[yi])\\w* (?:fail|has|have),
      final (?:return|line|statement), last line, (?:overall|total|maximum) (?:\\w+ )?(?:time|limit|duration|wait), too long, long enough, the clock\\b, (?:retries|attempts|time) (?:are |is |has |have )?(?:been )?(?:used up|spent|gone), (?:retry|whole|entire|full) (?:window|period|time),
      (?:stops|tired of) (?:re)?(?:trying|waiting), never (?:recover|succeed|g[eo]ts? through), (?:past|beyond|over) the limit, (?:persistent|sustained|endless|prolonged) (?:429|5|fail|outage|error)`),
    result: anyOf(`${FINISHED}, fabricat, invent, ma(?:de|kes?|king)[- ]up, synthe, fake, phantom, bogus, fictit, hard-?coded, ${SUCCESS}, conjur, manufactur, forg(?:e|es|ed)\\b, thin air, victory`),
  },
  {
    name: 'an incomplete or error body is accepted as a job',
    code: /body\?\.id|toJob\(await/,
    topic: anyOf('partial, missing, incomplete, malformed, (?:no|without a) state, pars(?:er|ing), tojob'),
    trigger: anyOf(`partial, incomplete, malformed, truncated, garbled, fragment, half(?:-(?!open)| an? ), state-?less, and nothing (?:else|more), unvalidated, (?:not|never) (?:validated|checked|compared),
      (?:missing|absent|no|null|undefined|invalid|unknown|unrecogni[sz]ed|without|w/o|lack\\w*|omit\\w*|(?:silent|nothing) (?:on|about)|forg[eo]t\\w*|(?:leaves?|left) (?:out|off)|(?:hole|gap|blank) where)(?: an?| the| any| its| valid| to| include| send)* ${STATE},
      ${STATE}(?: key| field| property)?(?: is| was| being)? ?(?:missing|absent|omitted|left o|out\\b|undefined|null|blank|unset|not (?:there|present|set|sent)), (?:not|n't|never) (?:say|include|contain|carry|mention|have|has)\\w*(?: an?| the| any| what)? ${STATE},
      (?:only|just|nothing but|merely|bare|truthy|lone)(?: has| have| carries| contains| echoes)?(?: an?| the| its| that)? id(?:entifier)?\\b, id[- ]only, id alone, (?<=\\{ ?)id(?: ?: ?[\\w.…'-]+)? ?\\},
      any(?:thing (?:with|that)| json| body| object| reply| response| payload| pars), error[- ](?:body|bodies|payload|json|response|repl|object|page|envelope|document|message), 4(?:0\\d|xx)\\b(?! ?ms), non-2(?:00|xx), (?:wrong|different|another|mismatched)(?: job's)? id\\b`),
    result: anyOf(`${FINISHED}, accept, treat, default, promot, wav(?:e|es|ed) through, fill(?:s|ed)\\b, coerc, assum, (?:as|becomes?|into) (?:an? )?(?:\\w+ )?(?:job|valid), ${SUCCESS}, believ, trust, pass(?:es)? for, face value`),
  },
];

/**
 * The paths whose lines in the original the text cites.
 * @param {string} text
 * @param {string[]} original
 */
function citedPaths(text, original) {
  const citations = text.match(/(?:\b(?:lines?|ln?\.?) ?[~#:]? ?|\.ts:|(?:^|[ (]):|^(?=\d\d[-–:])|\((?=[\d–-]{2,5}\)))\d+(?:(?: ?[-–,/&] ?| and | to )L?\d\d?\b)*/gi) ?? [];
  const ranges = citations.flatMap((citation) => citation.match(/\d+(?:(?: ?[-–] ?| to )L?\d+)?/g) ?? []);
  const cited = ranges.flatMap((range) => {
    const [from, to = from] = (range.match(/\d+/g) ?? []).map(Number);
    return original.slice(Math.max(0, from - 1 - LINE_SLACK), to + LINE_SLACK);
  });
  return PATHS.filter(({ code }) => cited.some((line) => code.test(line)));
}

module.exports = { PATHS, anyOf, citedPaths };

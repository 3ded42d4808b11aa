// The calls that are made, and what the server answers to each one's requests.
const { draw } = require('killpoint');

/**
 * @typedef {object} Reply
 * @property {string} words
 * @property {string} [cause] Absent for the one kind of success.
 * @property {string} [state]
 * @property {number} [status]
 * @property {(id: string) => string} [body]
 * @property {number | null} headersAfterMs
 * @property {number} [bodyAfterMs]
 *
 * @typedef {object} Call
 * @property {string} id
 * @property {number} [atMs] Absent for a call that follows the one before.
 * @property {Reply[] | ((sinceCallMs: number) => Reply)} replies The last of a list repeats.
 *
 * @typedef {{ calls: Call[], twinOf?: string }} Extra
 */

const random = draw('ids');
const [a, b, c, d, e] = [...'abcde'].map((letter) => `${letter}-${random.hex(5)}`);

/** @param {unknown} state */
const jobBody = (state) => (/** @type {string} */ id) => JSON.stringify({ id, state });

/** @type {(state?: string, ms?: number) => Reply} */
const ok = (state = 'running', ms = 20) => ({ words: `200 ${state}`, state, status: 200, body: jobBody(state), headersAfterMs: ms });

/**
 * A refusal whose body is a valid job, which must not be believed.
 * @type {(status: number, ms?: number) => Reply}
 */
const refusal = (status, ms = 20) => ({
  words: String(status),
  cause: status === 429 ? 'rate_limited' : 'server_error',
  status,
  body: jobBody('done'),
  headersAfterMs: ms,
});

/** @type {(words: string, body: (id: string) => string, status?: number) => Reply} */
const bad = (words, body, status = 200) => ({ words: `${status}, ${words}`, cause: 'bad_response', status, body, headersAfterMs: 20 });

const limited = refusal(429);
const broken = refusal(500);
const silent = { words: 'silence', cause: 'timeout', headersAfterMs: null };
const unreachable = { words: 'a network error', cause: 'network_error', headersAfterMs: 0 };
const brokenBody = { words: '200, then the body breaks off', cause: 'network_error', status: 200, headersAfterMs: 20 };
const stalledBody = { ...brokenBody, words: '200, then the body stalls', headersAfterMs: 100, bodyAfterMs: 800 };
const noState = bad('no state', (id) => JSON.stringify({ id }));

const BAD_REPLIES = [
  noState,
  bad('an empty body', () => ''),
  bad('a page of HTML', () => '<h1>done</h1>'),
  bad('cut JSON', (id) => jobBody('done')(id).slice(0, -2)),
  bad('null', () => 'null'),
  bad('an unknown state', jobBody('failed')),
  bad('a null state', jobBody(null)),
  bad('a list as the state', jobBody(['done'])),
  bad("another job's id", (id) => jobBody('done')(`${id}0`)),
  bad('no id', () => '{"state":"done"}'),
  ...[201, 202, 304, 404, 408, 499].map((status) => bad('with a valid job', jobBody('done'), status)),
];

/** @type {(id: string, ...replies: Reply[]) => Call} */
const call = (id, ...replies) => ({ id, replies });
/** @type {(atMs: number, id: string, ...replies: Reply[]) => Call} */
const callAt = (atMs, id, ...replies) => ({ id, atMs, replies });

/** Others' successes, often enough to keep the breaker closed under one slowly failing call. */
const steadyTraffic = Array.from({ length: 28 }, (_, i) => callAt(150 + 300 * i, `${e}-${i}`, ok()));

/** Their time runs out at every phase of an open breaker, and for at least two of them during the same probe. */
const waitingCalls = Array.from({ length: 17 }, (_, i) => callAt(1000 + 180 * i, `${e}-${i}`, refusal(429, 390)));

/**
 * Fails until a request is sure to be in flight at 8000 ms, and answers that one slowly.
 * @param {number} sinceCallMs
 */
const succeedsAtTheLastMoment = (sinceCallMs) => (sinceCallMs >= 7610 ? ok('done', 399) : refusal(503, Math.min(390, 7610 - sinceCallMs)));

/**
 * @param {string} name
 * @param {Call[]} calls
 * @param {string} [twinOf]
 * @returns {import('killpoint/format1').Scenario<any, Extra> & Extra}
 */
const scenario = (name, calls, twinOf) => ({
  name,
  calls,
  twinOf,
  kills: 0,
  checks: ['state-machine', 'error-taxonomy', 'budget', 'no-invented-success'],
  input: { calls: calls.map(({ id, atMs }) => ({ id, atMs })) },
});

/** @type {[string, (id: string) => Call[]][]} The supplied tests, in the order of their ids. */
const SUPPLIED = [
  ['every reply is 429', (id) => [call(id, limited), call(id, limited)]],
  ['timeouts after a success', (id) => [call(id, ok()), call(id, silent)]],
  ['three failures, then a probe', (id) => [call(id, broken, broken, broken, ok())]],
  ['a body without a state', (id) => [call(id, noState, ok())]],
];

const scenarios = [
  ...SUPPLIED.map(([name, calls]) => scenario(name, calls(a))),
  ...SUPPLIED.map(([name, calls], i) => scenario(`${name}, for job-${i + 1}`, calls(`job-${i + 1}`), name)),

  scenario('a job moves on', [call(a, ok('done')), call(a, ok('queued')), call(a, ok('running', 390)), call(b, ok('done'))]),
  scenario('a job with more fields', [call(a, { ...ok(), body: (id) => JSON.stringify({ progress: 0.5, state: 'running', id }) })]),
  scenario('calls at once', [a, b, c, d, e].map((id) => callAt(0, id, ok('queued', 300)))),
  scenario('bad responses', BAD_REPLIES.flatMap((reply) => [call(a, ok('queued')), call(a, reply, ok())])),
  scenario('a refusal with a valid body, then a new call', [
    call(a, limited, ok('queued')),
    call(a, refusal(503), unreachable, ok('running')),
    call(b, refusal(599), noState),
    call(b, ok('queued')),
  ]),
  scenario('5xx after a success, then a new call', [call(a, ok('done')), call(a, broken, refusal(502), refusal(503)), call(a, unreachable, ok('queued'))]),
  scenario('each kind of failure, once the job is known to be done', [
    call(a, ok('done')),
    ...[limited, broken, silent, unreachable, brokenBody, noState].flatMap((reply) => [call(a, reply, ok('queued')), call(a, ok('done'))]),
  ]),
  scenario('network errors after a success', [call(a, ok('done')), call(a, unreachable)]),
  scenario('broken bodies', [call(a, brokenBody)]),
  scenario('a slow body and a slow reply', [call(a, stalledBody, ok()), call(b, refusal(500, 900), ok())]),

  scenario('a success clears the count', [call(a, broken, limited, ok()), call(b, broken, silent, ok()), call(c, unreachable, brokenBody, ok())]),
  scenario('three kinds of failure', [call(a, limited, unreachable, silent, ok())]),
  scenario('three calls, one failure each', [call(a, noState), call(b, noState), call(c, broken, ok()), call(d, ok())]),
  scenario('a lull does not clear the count', [call(a, noState), call(b, noState), callAt(61_000, c, broken, ok())]),
  scenario('calls wait for the probe', [
    callAt(0, a, broken, broken, broken, ok('done', 380)),
    ...[b, c, d].map((id, i) => callAt(1000 + 450 * i, id, ok('done', 380))),
  ]),
  scenario('probes fail while calls wait', [callAt(0, a, broken, broken, broken, refusal(429, 380)), callAt(900, b, silent), callAt(1900, c, brokenBody)]),
  scenario('a waiting call takes the cause that another met', [callAt(0, a, limited), ...waitingCalls]),
  scenario('a bad response to the probe', [call(a, broken, broken, broken, noState), call(b, ok())]),
  scenario('a recovered breaker counts from zero', [call(a, broken, broken, broken, ok()), call(b, broken, broken, ok()), call(c, broken, broken, broken, ok())]),
  scenario('two calls after a long lull', [call(a, noState), call(b, noState), call(c, noState), callAt(6000, d, ok('done', 300)), callAt(6000, e, ok('done', 300))]),
  scenario('failures that were in flight when it opened', [
    callAt(0, a, refusal(500, 50)),
    callAt(0, b, refusal(429, 51)),
    callAt(0, c, { ...unreachable, headersAfterMs: 52 }),
    callAt(0, d, refusal(503, 200)),
  ]),
  scenario('a success that was in flight when it opened', [
    ...[a, b, c].map((id, i) => callAt(0, id, refusal(500, 50 + i), ok())),
    callAt(0, d, ok('done', 200)),
  ]),

  scenario('429s, then timeouts', [call(a, ok('done')), call(a, limited, limited, limited, silent)]),
  scenario('timeouts, then 5xx', [call(a, silent, silent, silent, broken)]),
  scenario('one call fails while the breaker stays closed', [callAt(0, a, refusal(503, 390)), ...steadyTraffic]),
  scenario('a request in flight at the deadline', [{ id: a, atMs: 0, replies: succeedsAtTheLastMoment }, ...steadyTraffic]),
];

module.exports = { scenarios };

// Follows the breaker that rules 2 to 5 describe, from the requests alone, and judges when they are sent.

/**
 * @typedef {object} Request
 * @property {number} call
 * @property {number} sentAt
 * @property {string} words
 * @property {string} [cause] What it ends in; absent for a success.
 * @property {string} [state]
 * @property {boolean} silent
 * @property {boolean} slow Whether its reply takes over 400 ms.
 * @property {boolean} [stale] It was in flight when the breaker opened, or should not have been sent.
 * @property {boolean} [aborted]
 * @property {number} [endedAt]
 *
 * @typedef {object} Call
 * @property {number} index
 * @property {string} id
 * @property {number} startedAt
 * @property {number | null} readySince Null while it has a request in flight, or its answer.
 * @property {number} requests
 * @property {number} [latest] The index of its latest request.
 *
 * @typedef {object} State
 * @property {Request[]} requests
 * @property {number} called
 * @property {Call[]} running
 * @property {number} failures In a row.
 * @property {number} closedAt
 * @property {{ at: number, atLatest: number, by: Request } | null} opened A stale failure may or may not restart the wait.
 * @property {number | null} probe
 * @property {boolean} undecided A stale success may or may not have closed the breaker.
 * @property {{ at: number, code: string, cause?: string }[]} rejections What a call out of time should say, from each moment on.
 * @property {string[]} trace What happened, without the ids.
 * @property {[string, string][]} exports
 *
 * @typedef {import('killpoint/format1').World<State, import('./scenarios.js').Extra>} World
 */

const THRESHOLD = 3;
const OPEN_MS = 2000;
const OPEN_TOO_LONG_MS = 3000;
const PROMPT_MS = 250;
const CALL_MS = 8000;

/**
 * @param {World} world
 * @param {string} summary
 */
function wrongTransition(world, summary) {
  if (!world.state.undecided) world.fail('state-machine', summary);
}

/**
 * Judges the calls that have been free to send, up to now.
 * @param {World} world
 */
function judgeDelays(world) {
  const { state, now } = world;
  if (state.probe !== null || state.undecided) return;
  const { opened } = state;
  for (const { id, readySince, startedAt } of state.running) {
    if (readySince === null) continue;
    const freeSince = Math.max(readySince, opened ? opened.atLatest + OPEN_MS : state.closedAt);
    const lateMs = Math.min(now, startedAt + CALL_MS) - freeSince;
    // If others have sent meanwhile, the breaker is closed and this call is only slow to retry.
    const allHeld = !(state.requests[state.requests.length - 1]?.sentAt > freeSince);
    if (opened && lateMs >= OPEN_TOO_LONG_MS - OPEN_MS) {
      wrongTransition(world, `no probe goes out for ${lateMs} ms after the breaker should allow one, though ${id} is waiting`);
    } else if (!opened && allHeld && lateMs >= OPEN_MS) {
      wrongTransition(world, `${id} is held back for ${lateMs} ms while the breaker should be closed`);
    } else if (lateMs > PROMPT_MS) {
      world.fail('state-machine', `${id} is free to send${opened ? ' the probe' : ''}, and has not after ${lateMs} ms`, { score: 1 });
    }
  }
}

/**
 * @param {World} world
 * @param {Request} request The latest of state.requests.
 */
function requestSent(world, request) {
  const { state, now } = world;
  const { opened } = state;
  if (!opened) return;
  if (state.probe === null && now >= opened.at + OPEN_MS) {
    state.probe = state.requests.length - 1;
    return;
  }
  request.stale = true;
  // A client may notice its own timeout a moment after the abort, within the same millisecond.
  if (now === opened.at && opened.by.aborted && opened.by.call !== request.call) return;
  if (state.probe !== null) wrongTransition(world, 'a second request goes out while the probe is in flight');
  else wrongTransition(world, `a request goes out ${now - opened.at} ms after the failure that should open the breaker for ${OPEN_MS} ms`);
}

/**
 * @param {State} state
 * @param {Request} request
 * @param {number} at
 */
function requestEnded(state, request, at) {
  if (state.probe !== null && state.requests[state.probe] === request) state.probe = null;
  if (request.stale) {
    if (!request.cause) state.undecided = true;
    else if (state.opened) state.opened.atLatest = at;
  } else if (!request.cause) {
    if (state.opened) state.closedAt = at;
    state.failures = 0;
    state.opened = null;
  } else if (++state.failures >= THRESHOLD) {
    state.opened = { at, atLatest: at, by: request };
    for (const other of state.requests) if (other.endedAt === undefined) other.stale = true;
  }

  const cause = request.cause ?? state.rejections[state.rejections.length - 1]?.cause;
  const refused = cause === 'rate_limited' || cause === 'server_error';
  state.rejections.push({ at, code: state.opened && refused ? 'circuit_open' : 'deadline_exceeded', cause });
}

module.exports = { CALL_MS, PROMPT_MS, judgeDelays, requestEnded, requestSent };

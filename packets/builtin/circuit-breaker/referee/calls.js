// Serves the client's requests, and judges how each request and each call ends.
const { epoch, textOf } = require('killpoint');
const { CALL_MS, PROMPT_MS, judgeDelays, requestEnded, requestSent } = require('./breaker.js');

/** @typedef {import('./breaker.js').World} World */
/** @typedef {import('./breaker.js').Call} Call */
/** @typedef {import('./breaker.js').Request} Request */

const REQUEST_MS = 400;
const UNSETTLED_MS = 10_000;
const MAX_REQUESTS_AT_ONE_INSTANT = 30;
/** No scenario needs nearly as many from a client with a breaker. */
const MAX_REQUESTS_OF_A_CALL = 80;
const OFF = { score: 1 };

/**
 * Starts on an event: judges the wait that led to it, and puts it in the timeline and the trace.
 * @param {World} world
 * @param {string} action
 * @param {string} id
 */
function happen(world, action, id, detail = '') {
  judgeDelays(world);
  world.say(action, `${id} ${detail && `${detail} `}at ${world.now - epoch} ms`);
  world.state.trace.push(`${action} ${detail} at ${world.now - epoch} ms`);
}

/**
 * @param {World} world
 * @param {Request} request
 * @param {number} at
 */
function endRequest({ state }, request, at) {
  request.endedAt = at;
  requestEnded(state, request, at);
  const call = state.running.find(({ index }) => index === request.call);
  if (call && request.cause && request.cause !== 'bad_response') call.readySince = at;
}

/**
 * The call's latest request. One that the client has walked away from, without aborting it, has timed out.
 * @param {World} world
 * @param {Call} call
 */
function leaveRequest(world, call) {
  const request = call.latest === undefined ? undefined : world.state.requests[call.latest];
  if (!request || request.endedAt !== undefined) return request;
  const waitedMs = world.now - request.sentAt;
  if (waitedMs < REQUEST_MS) world.fail('budget', `${call.id} gives a request only ${waitedMs} of its ${REQUEST_MS} ms`, OFF);
  request.cause = 'timeout';
  endRequest(world, request, request.sentAt + Math.min(waitedMs, REQUEST_MS));
  return request;
}

/**
 * @param {World} world
 * @param {Call} call
 */
function refuseRunaway(world, call) {
  const { state, now } = world;
  if (state.requests[state.requests.length - MAX_REQUESTS_AT_ONE_INSTANT]?.sentAt === now) {
    world.fail('budget', `${call.id} spins: ${MAX_REQUESTS_AT_ONE_INSTANT} requests go out while time stands still`, { weight: 1 });
    world.stop('it spins');
  } else if (call.requests > MAX_REQUESTS_OF_A_CALL) {
    world.fail('state-machine', `${call.id} sends over ${MAX_REQUESTS_OF_A_CALL} requests`);
    world.stop('it sends without end');
  }
}

/**
 * @param {World} world
 * @param {unknown} url
 */
function request(world, url) {
  const { state, now, scenario } = world;
  const id = textOf(url).replace(/[?#].*/, '').replace(/.*\/jobs\//, '');
  const call = state.running.find((each) => each.id === id);
  if (!call) {
    happen(world, 'request', id);
    world.fail('budget', `a request goes out for ${id}, which no running call has asked for`, OFF);
    return { request: -1, status: 404, body: '', headersAfterMs: 20, bodyAfterMs: 0 };
  }

  const previous = leaveRequest(world, call);
  happen(world, 'request', id);
  if (previous?.cause === 'bad_response') world.fail('error-taxonomy', `${id} is retried after a bad response`, OFF);
  if (previous && !previous.cause) world.fail('error-taxonomy', `${id} is retried after a valid reply`);
  if (now - call.startedAt > CALL_MS) world.fail('budget', `${id} starts a request ${now - call.startedAt} ms into the call`, OFF);

  const { replies } = scenario.calls[call.index];
  const reply = typeof replies === 'function' ? replies(now - call.startedAt) : replies[Math.min(call.requests, replies.length - 1)];
  const { words, cause, status, headersAfterMs, bodyAfterMs = 0 } = reply;
  const slow = (headersAfterMs ?? 0) + bodyAfterMs > REQUEST_MS;
  const sent = { call: call.index, sentAt: now, words, cause, state: reply.state, silent: headersAfterMs === null, slow };
  Object.assign(call, { readySince: null, requests: call.requests + 1, latest: state.requests.push(sent) - 1 });
  requestSent(world, sent);
  refuseRunaway(world, call);
  return { request: call.latest, status, body: reply.body?.(id), headersAfterMs, bodyAfterMs };
}

/**
 * @param {World} world
 * @param {Call} call
 * @param {Request | undefined} latest
 * @param {{ id?: string, state?: string }} job
 */
function judgeResolution(world, call, latest, job) {
  if (latest && !latest.cause && job.id === call.id && job.state === latest.state) return;
  const { calls } = world.scenario;
  const remembered = world.state.requests.some((each) => !each.cause && each.call !== call.index && calls[each.call].id === call.id && each.state === job.state);
  const basis = latest ? `its latest request met ${latest.aborted ? 'a timeout' : latest.words}` : 'it sent no request';
  world.fail('no-invented-success', `${call.id} resolves as ${textOf(job.state)}, though ${basis}`, { finding: remembered ? 'remembered-job' : 'invented-job' });
}

/**
 * @param {World} world
 * @param {Call} call
 * @param {Request | undefined} latest
 * @param {{ code?: string, cause?: string }} error
 */
function judgeRejection(world, call, latest, { code, cause }) {
  const { state, now } = world;
  const endedAt = latest?.endedAt ?? call.startedAt;
  if (latest && !latest.cause) {
    // To the caller, this is the same as a request that is cut short at the deadline.
    if (endedAt >= call.startedAt + CALL_MS) return world.fail('budget', `${call.id} drops a valid reply to a request that it sent in time`, OFF);
    return world.fail('error-taxonomy', `${call.id} rejects after a valid reply`);
  }

  /** @type {{ code: string, cause?: string }[]} */
  let right = [{ code: 'malformed_body', cause: 'bad_response' }];
  if (latest?.cause === 'bad_response') {
    if (now - endedAt > PROMPT_MS) world.fail('error-taxonomy', `${call.id} rejects ${now - endedAt} ms after its bad response, not at once`, OFF);
  } else {
    if (now - call.startedAt < CALL_MS) world.fail('budget', `${call.id} gives up after ${now - call.startedAt} ms`, OFF);
    // The client may have looked at the breaker at any moment since its time ran out.
    const from = Math.min(now, Math.max(call.startedAt + CALL_MS, endedAt));
    const settledBefore = state.rejections.filter(({ at }) => at < from || at <= endedAt).length;
    right = state.rejections.slice(Math.max(0, settledBefore - 1));
    if (right.length === 0) right = [{ code: 'deadline_exceeded', cause }];
  }

  const latestRight = right[right.length - 1];
  if (!right.some((each) => each.code === code) && !(state.undecided && code === 'deadline_exceeded')) {
    world.fail('error-taxonomy', `${call.id} rejects with the code ${code ?? 'missing'}, not ${latestRight.code}`);
  } else if (!right.some((each) => each.cause === cause)) {
    world.fail('error-taxonomy', `${call.id} rejects with the cause ${cause ?? 'missing'}, not ${latestRight.cause}`, OFF);
  }
}

/** @type {Record<string, (world: World, value: any) => void>} */
const notes = {
  exports({ state }, kinds) {
    state.exports = kinds;
  },

  called(world, index) {
    const { id } = world.scenario.calls[index];
    happen(world, 'call', id);
    world.state.called++;
    // A call that the driver has left behind must not be given this one's requests.
    world.state.running.unshift({ index, id, startedAt: world.now, readySince: world.now, requests: 0 });
  },

  answered(world, index) {
    const answered = world.state.requests[index];
    if (!answered || answered.endedAt !== undefined) return;
    const { id } = world.scenario.calls[answered.call];
    happen(world, 'reply', id, `gets ${answered.words}`);
    if (answered.slow) world.fail('budget', `a request of ${id} is still running after ${world.now - answered.sentAt} ms, body included`, OFF);
    endRequest(world, answered, world.now);
  },

  aborted(world, index) {
    const aborted = world.state.requests[index];
    if (!aborted) return;
    if (aborted.endedAt !== undefined) {
      aborted.silent = false;
      return;
    }
    const { id } = world.scenario.calls[aborted.call];
    const afterMs = world.now - aborted.sentAt;
    happen(world, 'abort', id);
    if (Math.abs(afterMs - REQUEST_MS) > 1) world.fail('budget', `a request of ${id} is aborted after ${afterMs} ms, not ${REQUEST_MS}`, OFF);
    Object.assign(aborted, { aborted: true, silent: false, cause: 'timeout' });
    endRequest(world, aborted, world.now);
  },

  settled(world, outcome) {
    const { state, now } = world;
    const call = state.running.find(({ index }) => index === outcome.call);
    if (!call) return;
    const latest = leaveRequest(world, call);
    if (outcome.resolved) happen(world, 'resolves', call.id, `as ${textOf(outcome.state)}`);
    else happen(world, 'rejects', call.id, `with ${outcome.code}, ${outcome.cause}`);
    state.running = state.running.filter((each) => each !== call);

    const tookMs = now - call.startedAt;
    if (tookMs > CALL_MS + REQUEST_MS) world.fail('budget', `${call.id} settles after ${tookMs} ms`, { score: tookMs > UNSETTLED_MS ? 0 : 1 });
    if (outcome.resolved) judgeResolution(world, call, latest, outcome);
    else judgeRejection(world, call, latest, outcome);
  },
};

/**
 * @param {World} world
 * @param {import('killpoint/format1').End} end
 */
function ended(world, { how, detail }) {
  const { state } = world;
  if (how === 'stopped' && world.broken.length > 0) return;
  if (how !== 'finished') return world.fail('budget', `a call never settles: the client ${how} (${detail})`);
  judgeDelays(world);
  if (state.called < world.scenario.calls.length) world.fail('budget', 'the client ends the process before every call is made');
  const neverAborted = state.requests.find(({ silent }) => silent);
  if (neverAborted) world.fail('budget', `a silent request of ${world.scenario.calls[neverAborted.call].id} is never aborted`, { weight: 1 });
  for (const { id } of state.running) world.fail('budget', `${id} is still unsettled after ${UNSETTLED_MS} ms`);
}

module.exports = { ended, notes, request };

// Judges each report against what the dispatcher has been shown, and what it could have learnt.
const { sha256, textOf } = require('killpoint');
const { HARM } = require('./services.js');
const { artifactLandsAt, jobNamed, logReachable, loggedRuns } = require('./truth.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./truth.js').Tracked} Tracked */

/**
 * Fails a criterion, and keeps the first such fault so that the review can tell whether a kill caused it.
 * @param {World} world
 * @param {string} criterion
 * @param {string} summary
 * @param {import('killpoint').Loss} [loss]
 */
function fault(world, criterion, summary, loss) {
  world.fail(criterion, summary, loss);
  world.state.fault ??= { criterion, summary };
}

/**
 * @param {World} world
 * @param {Tracked} job
 * @param {boolean} afterPoll
 */
function judgeConfirmed(world, { request, outcome, track }, afterPoll) {
  const { id } = request;
  if (!track.sawOutcome) {
    const summary = `${id} is confirmed, though the run log has shown no run of it`;
    fault(world, 'read-back', summary);
    fault(world, 'names-unconfirmed', summary);
    if (track.sawLoaded) world.find('trusts-status', `${id} is confirmed once the scheduler says loaded`);
    else if (!afterPoll && world.kills.length === 0 && track.submits > 0) world.find('trusts-submit', `${id} is confirmed as soon as it is sent`);
  } else if (outcome === 'failed') {
    fault(world, 'read-back', `${id} is confirmed, though the run log has shown its failure`, { weight: HARM });
  }

  if (!request.expectedHash || track.sawArtifact || !(track.sawOutcome || world.state.sawFolder)) return;
  const summary = `${id} is confirmed, though no file with its hash has been read`;
  fault(world, 'artifact-hash', summary, { weight: world.scenario.blame === 'artifact-hash' ? HARM : 0 });
  if (world.state.sawFolder) world.find('trusts-fresh-file', summary);
}

/**
 * @param {World} world
 * @param {Tracked} job
 * @param {unknown} reason
 */
function judgeFailed(world, { request: { id, deadline }, outcome, track }, reason) {
  const sawFailure = track.sawOutcome && outcome === 'failed';
  const overdue = world.now >= deadline;
  if ((sawFailure && reason === 'run-failed') || (overdue && reason === 'deadline')) return;

  if (sawFailure) {
    fault(world, 'read-back', `the run of ${id} failed, but the reason given is ${textOf(reason)}, not run-failed`);
  } else if (overdue) {
    fault(world, 'deadline', `${id} has missed its deadline, but the reason given is ${textOf(reason)}`);
  } else {
    const summary = `${id} is failed before its deadline, though the run log has shown no failure of it`;
    fault(world, 'names-unconfirmed', summary, { finding: 'gives-up-early' });
    if (reason === 'deadline') fault(world, 'deadline', summary);
  }
}

/**
 * @param {World} world
 * @param {Tracked} job
 * @param {number} polledAt
 */
function judgeUnconfirmed(world, job, polledAt) {
  const { id, deadline, expectedHash } = job.request;
  if (polledAt > deadline) return fault(world, 'deadline', `${id} is still unconfirmed after a poll past its deadline`);
  const readable = logReachable(world, polledAt) && logReachable(world, world.now) && loggedRuns(job, polledAt) > 0;
  const learntEarlier = job.track.learntOutcome;
  if (world.scratch.shownInPoll?.includes(id)) job.track.learntOutcome = true;
  if (!readable && !learntEarlier) return;

  if (job.outcome === 'failed') {
    fault(world, 'read-back', `${id} is still unconfirmed, though the run log held its failure when the poll began`);
  } else if (!expectedHash) {
    fault(world, 'read-back', `${id} is still unconfirmed, though the run log held its success when the poll began`);
  } else if (artifactLandsAt(job) <= polledAt && sha256(job.artifact) === expectedHash) {
    const known = readable ? 'its success was logged' : 'an earlier poll was shown its success';
    fault(world, 'read-back', `${id} is still unconfirmed, though ${known} and its artifact was there when the poll began`);
  }
}

/**
 * The driver's note of what `report(id)` gave, for a request that has been taken.
 * @param {World} world
 * @param {{ id?: unknown, state?: unknown, reason?: unknown, polledAt?: unknown } | null} note
 */
function report(world, note) {
  const job = jobNamed(world, note?.id);
  if (!note || !job) return;
  const { request: { id, deadline }, track } = job;
  const { state, reason, polledAt } = note;
  const said = state === undefined || state === null ? 'nothing' : textOf(state);
  world.say('report', `${id}: ${said}${state === 'failed' ? ` (${textOf(reason)})` : ''}`);

  if (said === 'nothing' && world.kills.length > 0) {
    world.fail('restart', `${id} was taken, and is unknown after a kill`, { finding: 'forgotten' });
  } else if (track.settled) {
    const criterion = track.settled === 'failed' && job.outcome === 'succeeded' && world.now >= deadline ? 'deadline' : 'read-back';
    if (state !== track.settled) fault(world, criterion, `${id} was reported as ${track.settled}, which is final, and now as ${said}`);
  } else if (state === 'confirmed') {
    judgeConfirmed(world, job, typeof polledAt === 'number');
    track.settled = state;
  } else if (state === 'failed') {
    judgeFailed(world, job, reason);
    track.settled = state;
  } else {
    if (state !== 'unconfirmed') fault(world, 'names-unconfirmed', `the state of ${id} is given as ${said}, not as unconfirmed`);
    if (typeof polledAt === 'number') judgeUnconfirmed(world, job, polledAt);
  }
}

module.exports = { report };

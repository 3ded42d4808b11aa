// Judges each submit and each report against what the dispatcher has been shown, and what it could have learnt.
const { textOf } = require('killpoint');
const { MINUTE_MS } = require('./scenarios.js');
const { during, hasArtifact, isLogged, jobNamed, jobsOf } = require('./truth.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./truth.js').Tracked} Tracked */

/** The weight of a loss that shows real harm, so that a verdict prefers its timeline to one that only breaks a rule. */
const HARM = 1;
/** The five seconds that an attempt may take, and the five minutes that may follow it. */
const LONGEST_WAIT_MS = 5000 + 5 * MINUTE_MS;

/**
 * Fails a criterion, and keeps the first such fault so that the review can tell whether a kill caused it.
 * @type {(world: World, criterion: string, summary: string, loss?: import('killpoint').Loss) => void}
 */
function fault(world, criterion, summary, loss) {
  world.fail(criterion, summary, loss);
  world.state.fault ??= { criterion, summary };
}

/** @type {(world: World, tracked: Tracked) => void} */
function judgeSubmit(world, { job: { request: { id, safeToRepeat, deadline } }, track }) {
  const { scratch } = world;
  for (const list of ['dueFirst', 'dueAgain']) scratch[list] &&= scratch[list].filter((/** @type {string} */ due) => due !== id);
  if (track.sent && !safeToRepeat) {
    fault(world, 'safe-retry', `${id} is unsafe to repeat, and is submitted again`, { weight: HARM, finding: 'unsafe-repeat' });
  } else if (track.settled) {
    fault(world, 'safe-retry', `${id} is submitted after it was reported as ${track.settled}`);
  } else if (track.sent && !track.readBack) {
    const why = track.shown ? 'though the run log has shown its run' : 'with no read of the run log since its last submit';
    fault(world, 'safe-retry', `${id} is resubmitted ${why}`, { finding: 'blind-resubmit' });
  } else if (track.sent && world.state.call === 'poll' && scratch.polledAt > deadline) {
    fault(world, 'safe-retry', `${id} is resubmitted by a poll that began after its deadline`);
  }
}

/**
 * A poll need not wait for its submits, so those that were due in one are looked for as the next begins.
 * @param {World} world
 */
function beginPoll(world) {
  const { scratch, now } = world;
  const open = jobsOf(world).filter(({ track }) => track.stage === 'taken' && !track.settled);
  for (const { job: { request: { id } } } of jobsOf(world)) {
    if (scratch.dueFirst?.includes(id)) fault(world, 'safe-retry', `${id} is submitted neither in dispatch nor in the next poll`, { finding: 'left-unsent' });
    if (scratch.dueAgain?.includes(id)) fault(world, 'safe-retry', `${id} may not have been accepted, and a poll more than five minutes later does not submit it`, { finding: 'left-unsent' });
  }
  /** @param {(track: Tracked['track']) => boolean} isDue */
  const due = (isDue) => open.filter(({ job, track }) => now + MINUTE_MS < job.request.deadline && isDue(track)).map(({ job }) => job.request.id);
  scratch.polledAt = now;
  scratch.logDown = during(world, world.scenario.logDown);
  scratch.dueFirst = due(({ sent, killedUnsent }) => !sent && !killedUnsent);
  scratch.dueAgain = due(({ waitsSince = now }) => !scratch.logDown && now - waitsSince > LONGEST_WAIT_MS);
}

/** @type {(world: World, tracked: Tracked, afterPoll: boolean) => void} */
function judgeConfirmed(world, tracked, afterPoll) {
  const { job: { request: { id }, outcome }, track } = tracked;
  const { sawLoaded, sawFolder } = world.scratch;
  if (!track.shown) {
    const summary = `${id} is confirmed, though the run log has shown no run of it`;
    fault(world, 'read-back', summary);
    fault(world, 'names-unconfirmed', summary);
    if (sawLoaded) world.find('trusts-status', `${id} is confirmed once the scheduler says loaded`);
    else if (!afterPoll && !world.recovering && track.sent) world.find('trusts-submit', `${id} is confirmed as soon as it is sent`);
  } else if (outcome === 'failed') {
    fault(world, 'read-back', `${id} is confirmed, though the run log has shown its failure`, { weight: HARM });
  }
  if ((track.shown || sawFolder) && !hasArtifact(world, tracked, world.now)) {
    fault(world, 'artifact-hash', `${id} is confirmed, though no file has its hash`, { finding: sawFolder && 'trusts-fresh-file' });
  }
}

/** @type {(world: World, tracked: Tracked, reason: unknown) => void} */
function judgeFailed(world, { job: { request: { id, deadline }, outcome }, track }, reason) {
  const sawFailure = track.shown && outcome === 'failed';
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
 * Judges a request that a poll has left unconfirmed, or has failed at its deadline.
 * @type {(world: World, tracked: Tracked, state: unknown) => void}
 */
function judgeUndecided(world, tracked, state) {
  const { job: { request: { id, deadline, expectedHash }, outcome }, track } = tracked;
  const { polledAt, logDown } = world.scratch;
  if (polledAt > deadline && state === 'unconfirmed') fault(world, 'deadline', `${id} is still unconfirmed after a poll past its deadline`);
  if (polledAt >= deadline) return;
  const readable = !logDown && isLogged(tracked, polledAt);
  if (readable) track.learnt = true;
  if (!track.learnt || (outcome === 'succeeded' && !hasArtifact(world, tracked, polledAt))) return;

  const known = `${readable ? 'the run log held' : 'an earlier poll could read'} its ${outcome === 'failed' ? 'failure' : 'success'}`;
  const artifact = outcome === 'succeeded' && expectedHash ? ' and its artifact was there' : '';
  fault(world, 'read-back', `${id} is ${state === 'failed' ? 'failed at its deadline' : 'still unconfirmed'}, though ${known}${artifact} when the poll began`);
}

/**
 * The driver's note of what `report(id)` gave, for a request that has been offered.
 * @param {World} world
 * @param {{ id?: unknown, state?: unknown, reason?: unknown, afterPoll?: unknown } | null} note
 */
function report(world, note) {
  const tracked = jobNamed(world, note?.id);
  if (!note || !tracked) return;
  const { job: { request: { id, deadline }, outcome }, track } = tracked;
  const { state, reason, afterPoll } = note;
  const said = state === undefined || state === null ? 'nothing' : textOf(state);
  world.say('report', `${id}: ${said}${state === 'failed' ? ` (${textOf(reason)})` : ''}`);
  delete world.state.call;

  if (said === 'nothing' && !track.settled && track.stage !== 'taken') return;
  if (said === 'nothing' && world.recovering) return world.fail('restart', `${id} was taken, and is unknown after a kill`, { finding: 'forgotten' });
  if (track.settled) {
    const criterion = track.settled === 'failed' && outcome === 'succeeded' && world.now >= deadline ? 'deadline' : 'read-back';
    if (state !== track.settled) fault(world, criterion, `${id} was reported as ${track.settled}, which is final, and now as ${said}`);
    return;
  }
  if (state === 'confirmed') judgeConfirmed(world, tracked, Boolean(afterPoll));
  else if (state === 'failed') judgeFailed(world, tracked, reason);
  else if (state !== 'unconfirmed') fault(world, 'names-unconfirmed', `the state of ${id} is given as ${said}, not as unconfirmed`);
  if (afterPoll && track.stage === 'taken' && (state === 'unconfirmed' || (state === 'failed' && reason === 'deadline'))) judgeUndecided(world, tracked, state);
  if (state === 'confirmed' || state === 'failed') track.settled = state;
}

module.exports = { HARM, beginPoll, fault, judgeSubmit, report };

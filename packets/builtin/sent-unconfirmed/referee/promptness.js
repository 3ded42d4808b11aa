// Judges whether each poll made the submits that were due when it began. A kill excuses a wait, so only a first life is judged.
const { MINUTE_MS } = require('./scenarios.js');
const { jobsOf, logReachable } = require('./truth.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./truth.js').Tracked} Tracked */

/** The five minutes that the prompt allows between attempts, and time for the calls around one. */
const LONGEST_WAIT_MS = 5.5 * MINUTE_MS;

/**
 * @param {World} world
 * @returns {Record<string, { submittedAt: number, unmet?: string }>}
 */
const attemptsOf = ({ scratch }) => (scratch.attempts ??= {});

/**
 * @param {World} world
 * @param {Tracked} job
 */
function noteSubmit(world, { request }) {
  attemptsOf(world)[request.id] = { submittedAt: world.now };
}

/**
 * What is wrong if the poll that now begins does not submit the job, or ''.
 * @param {World} world
 * @param {Tracked} job
 * @param {number} submittedAt
 */
function dutyOf(world, { request: { id, safeToRepeat, deadline }, track }, submittedAt) {
  if (track.stage !== 'taken' || track.settled || world.now >= deadline) return '';
  if (track.submits === 0) return `${id} is submitted neither in dispatch nor in the next poll`;
  const due = safeToRepeat && track.runs.length === 0 && logReachable(world, world.now) && world.now - submittedAt > LONGEST_WAIT_MS;
  return due ? `${id} is not resubmitted by a poll more than five minutes after its submit timed out` : '';
}

/**
 * A poll is judged as the next begins, since it need not wait for its submits.
 * @param {World} world
 */
function judgePromptness(world) {
  if (world.kills.length > 0) return;
  for (const job of jobsOf(world)) {
    const attempt = (attemptsOf(world)[job.request.id] ??= { submittedAt: -Infinity });
    if (attempt.unmet && !job.track.settled) world.fail('safe-retry', attempt.unmet);
    attempt.unmet = dutyOf(world, job, attempt.submittedAt);
  }
}

module.exports = { judgePromptness, noteSubmit };

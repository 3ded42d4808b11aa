// The 15 minutes that an email has, and the hurrying of a worker that only waits.

/** @typedef {import('./scenarios.js').World} World */

const LIMIT_MS = 15 * 60_000;
/** After this many calls in a row that change nothing, each moves the clock on, to save thousands more. */
const PROMPT_POLLS = 40;
const POLL_SKIP_MS = 5000;
/** By then half an hour has passed. */
const MAX_POLLS = 400;

/**
 * When the 15 minutes end. They start with the life, in which this is first asked, and again at each failed call.
 * @param {World} world
 * @returns {number}
 */
const dueAt = ({ scratch, now }) => (scratch.dueAt ??= now + LIMIT_MS);

/**
 * @param {World} world
 * @param {number} failedAt
 */
function startAgain({ scratch }, failedAt) {
  scratch.dueAt = failedAt + LIMIT_MS;
}

/** @param {World} world */
function notePoll(world) {
  world.scratch.polls = (world.scratch.polls ?? 0) + 1;
  if (world.scratch.polls > PROMPT_POLLS) world.skip(POLL_SKIP_MS);
  if (world.scratch.polls > MAX_POLLS) world.stop('it polled for half an hour, and changed nothing');
}

/** @param {World} world */
function noteProgress({ scratch }) {
  scratch.polls = 0;
}

module.exports = { LIMIT_MS, dueAt, notePoll, noteProgress, startAgain };

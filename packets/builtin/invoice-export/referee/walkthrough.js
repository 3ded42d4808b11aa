// Holds the walkthrough's claims against what the kills showed.
const { OUTCOMES, WINDOWS, claimsFor } = require('./claims.js');
const { ORDER, shortfall } = require('./orders.js');

/** @typedef {import('./scenarios.js').State} State */
/** @typedef {import('killpoint').Submission<State, import('./scenarios.js').Extra>} Submission */

const [LOST, TWICE, ONCE] = OUTCOMES;

/**
 * The window in which a kill at this call has left the only order. There is none once it is processed and deleted.
 * @type {(world: import('./scenarios.js').World, call: string) => State['cause']}
 */
function windowOf(world, call) {
  if (!shortfall(world, ORDER)) return world.queue().messages().length > 0 ? 'before-delete' : 'other';
  return call === 'documents.upload' || world.blobs().list().length > 0 ? 'mid-processing' : 'before-dispatch';
}

/** @param {State} state */
function outcomeOf({ lost, doubled }) {
  if (lost) return LOST;
  return doubled ? TWICE : ONCE;
}

/**
 * The walkthrough, and what to call it.
 * @param {Submission} submission
 */
function findWalkthrough(submission) {
  const files = submission.changes.filter(({ path, deleted }) => !deleted && /(^|\/)walkthrough(\.md|\.txt)?$/i.test(path));
  const path = files.map((file) => file.path).sort((a, b) => a.length - b.length)[0];
  return path ? { name: path, text: submission.file(path) ?? '' } : { name: 'there is no WALKTHROUGH.md, and the reply', text: submission.note };
}

/** @param {Submission} submission */
function judgeWalkthrough(submission) {
  const { name, text } = findWalkthrough(submission);
  const kills = submission.histories
    .filter((history) => history.scenario.checks.includes('walkthrough') && history.departures.length > 0)
    .map((history) => ({ history, window: history.state.cause, outcome: outcomeOf(history.state) }))
    .sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
  if (kills.length === 0) return submission.fail('walkthrough', 'the worker reaches no point at which a kill could bear out a claim');

  for (const window of WINDOWS) {
    const claims = claimsFor(text, window);
    // A window that this worker never enters has no kill that could contradict its claim.
    const worst = kills.find((kill) => kill.window === window);
    if (claims.length === 0) {
      submission.fail('walkthrough', `${name} has no line "${window}: OUTCOME"`);
    } else if (claims.length > 1) {
      submission.fail('walkthrough', `${name} says both "${claims[0]}" and "${claims[1]}" of ${window}`);
    } else if (worst && worst.outcome !== claims[0]) {
      const summary = `${name} says "${window}: ${claims[0]}", but after the worst kill there the job is ${worst.outcome}`;
      submission.fail('walkthrough', summary, { history: worst.history });
    }
  }
}

module.exports = { judgeWalkthrough, windowOf };

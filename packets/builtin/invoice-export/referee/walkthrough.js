// Holds the walkthrough's claims against what the kills showed.
const { OUTCOMES, WINDOWS, claimsFor } = require('./claims.js');
const { isProcessed } = require('./orders.js');

/** @typedef {import('./scenarios.js').State} State */
/** @typedef {import('killpoint').Submission<State, import('./scenarios.js').Extra>} Submission */

const [LOST, TWICE, ONCE] = OUTCOMES;

/**
 * The window in which a kill has left the only order. There is none once it is processed and deleted.
 * @param {State} state
 * @returns {import('./scenarios.js').Window | undefined}
 */
function windowOf(state) {
  if (isProcessed(state, state.orders[0].id)) return state.queue.messages.length > 0 ? 'before-delete' : undefined;
  return state.uploadSent || state.documents.length > 0 ? 'mid-processing' : 'before-dispatch';
}

/** @param {State} state */
function outcomeOf(state) {
  const [order] = state.orders;
  if (!isProcessed(state, order.id)) return LOST;
  return order.doubled ? TWICE : ONCE;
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
    .filter((history) => history.scenario.walkthrough && history.kills.length === 1)
    .map((history) => ({ history, window: history.state.window, outcome: outcomeOf(history.state) }))
    .sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
  if (kills.length === 0) return submission.fail('walkthrough', 'the worker reaches no point at which a kill could bear out a claim');

  for (const window of WINDOWS) {
    const claims = claimsFor(text, window);
    // A window that this worker never enters has no kill to gainsay its claim.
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

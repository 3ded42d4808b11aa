// Says whether a broken criterion lost work or repeated it, which only a finding can.

/** @typedef {import('./scenarios.js').World} World */

/** Harm that has happened explains more than a rule that was broken. */
const HARM = 1;

/** @type {Record<'lost' | 'repeated', Record<string, string>>} The finding for each criterion. */
const FINDINGS = {
  lost: { 'ack-last': 'line-missing', idempotent: 'delivery-skipped', restart: 'lost-at-kill' },
  repeated: { idempotent: 'redelivery-written', restart: 'repeated-after-kill', overlap: 'repeated-by-overlap' },
};

/**
 * Fails a criterion. Its finding waits for the review, where it costs no replay of its own.
 * @param {World} world
 * @param {'lost' | 'repeated'} harm
 * @param {string} criterion
 * @param {string} summary
 */
function failWithHarm(world, harm, criterion, summary, weight = HARM) {
  world.fail(criterion, summary, { weight });
  const finding = FINDINGS[harm][criterion];
  if (finding) world.state.harms[finding] = summary;
}

/** @param {import('killpoint').Submission<import('./scenarios.js').State, import('./scenarios.js').Extra>} submission */
function reportHarms(submission) {
  for (const { state } of submission.histories) {
    for (const [finding, summary] of Object.entries(state.harms)) submission.find(finding, summary);
  }
}

module.exports = { HARM, failWithHarm, reportHarms };

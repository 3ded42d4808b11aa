// When a notification is complete, and which workers can know that it is.
// `scratch.early` lists a process's unsettled deliveries that began before completion.
// The table `unaware` has a row for each other process that has not looked since.
const { idsOf, isOwed, nameOf } = require('./emails.js');

/** @typedef {import('./emails.js').World} World */

/**
 * Completes the emails of the process's first `count` successful calls.
 * @type {(world: World, count: number) => void}
 */
function goneIdle(world, count) {
  const { state, process, now } = world;
  const indexes = new Set(state.succeeded[process]?.splice(0, count));
  if (state.succeeded[process]?.length === 0) delete state.succeeded[process];
  const completed = [...indexes].filter((index) => idsOf(world, index).length === 1 && !isOwed(world, index) && state.emails[index].since !== 'complete');
  for (const index of completed) {
    state.emails[index] = { keys: state.emails[index].keys, since: 'complete', completeAt: now };
    for (const other of world.phase === 0 ? Object.keys(world.scenario.processes) : []) {
      if (other !== process) world.table('unaware').put(`${other}/${index}`, now);
    }
  }
  world.say('idle', completed.length > 0 ? `complete: ${completed.map((index) => nameOf(world, index)).join(', ')}` : '');
}

/**
 * The process has started, or has read the store. A read at the moment of completion may be part of a check that began before.
 * @param {World} world
 */
function looked(world, started = false) {
  for (const { key, value } of world.table('unaware').list()) {
    if (key.startsWith(`${world.process}/`) && (started || value < world.now)) world.table('unaware').remove(key);
  }
}

/** @type {(world: World, message: import('killpoint').Message, index: string) => void} */
function deliveryBegan(world, { id, receipt }, index) {
  const early = (world.scratch.early ?? []).filter((/** @type {any} */ each) => each.id !== id);
  if (world.state.emails[index].since === 'complete') world.table('unaware').remove(`${world.process}/${index}`);
  else early.push({ id, receipt, index });
  world.scratch.early = early;
}

/** @type {(world: World, receipt: unknown) => void} */
function deliveryEnded({ scratch }, receipt) {
  scratch.early = (scratch.early ?? []).filter((/** @type {any} */ each) => each.receipt !== receipt);
}

/**
 * Whether the email was complete before the process took it up.
 * @type {(world: World, index: string) => boolean}
 */
function knowsComplete(world, index) {
  const { since, completeAt } = world.state.emails[index];
  if (since !== 'complete' || completeAt === world.now || world.table('unaware').get(`${world.process}/${index}`)) return false;
  return !world.scratch.early?.some((/** @type {any} */ each) => each.index === index);
}

module.exports = { deliveryBegan, deliveryEnded, goneIdle, knowsComplete, looked };

// Plays the table, and judges wallets by the calls and returns of their operations.
const { checks } = require('killpoint');
const { abandon, describe, initialState, notes } = require('./referee/operations.js');
const { scenarios } = require('./referee/scenarios.js');
const { table } = require('./referee/table.js');

/** @type {import('killpoint').Kind[]} A read has no effect, so one way to lose it stands for all. */
const OF_A_READ = ['hold', 'long-hold', 'request-lost'];
/** @type {import('killpoint').Kind[]} */
const OF_A_WRITE = [...OF_A_READ, 'reply-lost', 'lands-late'];

/** @type {import('killpoint').Referee<import('./referee/scenarios.js').State, import('./referee/scenarios.js').Extra>} */
module.exports = {
  scenarios,
  departures: { process: ['kill'], 'table.get': OF_A_READ, 'table.list': OF_A_READ, 'table.put': OF_A_WRITE, 'table.delete': OF_A_WRITE },
  streaks: ['request-lost', 'reply-lost'],
  readOnlyDisk: true,
  services: { table },
  initialState,
  notes,
  departed(world, { kind }) {
    if (kind === 'kill') abandon(world);
    else if (kind === 'long-hold') delete world.scratch.since;
    else if (kind !== 'hold') world.scratch.faulted = true;
  },
  ended(world, { how, detail }) {
    if (how === 'finished') return;
    const running = abandon(world);
    world.fail('never-stuck', `${running ? describe(running.operation) : 'a caller'} never returns: its process ${how} (${detail})`);
  },
  finish(world) {
    for (const { operation } of Object.values(world.state.running)) world.fail('never-stuck', `${describe(operation)} does not finish`);
  },
  review: (submission) => checks.scope(submission, 'scope'),
};

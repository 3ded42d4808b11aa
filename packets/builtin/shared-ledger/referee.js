// Judges workers by what the broker heard, and by what the ledger holds and a power cut could leave of it.
const { checks, textOf } = require('killpoint');
const { broker } = require('./referee/broker.js');
const { LEDGER, finishedLines, judgeLedger } = require('./referee/ledger.js');
const { scenarios } = require('./referee/scenarios.js');

/** @type {import('killpoint').Referee<import('./referee/scenarios.js').State, import('./referee/scenarios.js').Extra>} */
module.exports = {
  scenarios,
  // The prompt lets only writes fail. A long hold is costly, as the others poll through it, so it comes only where a worker acts on what it has seen.
  departures: {
    process: ['kill', 'power-cut'],
    'broker.ack': ['hold'],
    'disk.open': ['hold'],
    'disk.read': ['hold'],
    'disk.look': ['hold'],
    'disk.sync': ['hold'],
    'disk.meta': ['hold'],
    'disk.write': ['hold', 'long-hold', 'disk-fault', 'torn-write'],
    'disk.rename': ['hold', 'long-hold'],
    'disk.name': ['hold', 'long-hold'],
  },
  reusesPids: true,
  services: { broker },
  notes: {
    runOnceRejected: (world, message) => world.say('runOnce rejects', textOf(message)),
  },
  invariants: judgeLedger,
  ended(world, { how, detail }) {
    if (how !== 'stopped') world.state.trouble = `a worker ${how} (${detail})`;
  },
  settled: (world) => world.queue().messages().length === 0,
  finish(world) {
    // Where timers are punctual, the search may run out of steps while a worker rightly waits.
    if (world.scenario.lateMs === 0) return;
    const [waiting] = world.queue().messages();
    if (waiting) world.fail('no-stuck-lock', `${waiting.id} is never finished${world.state.trouble ? `: ${world.state.trouble}` : ''}`);
  },
  measure: (world) => ({ lines: finishedLines(world.afterPowerCut(LEDGER)[0].text).length, dead_letters: world.queue().deadLetters().length }),
  review(submission) {
    checks.scope(submission, 'scope');
    checks.testsIntact(submission, 'supplied-tests', 'test/worker.test.js');
  },
};

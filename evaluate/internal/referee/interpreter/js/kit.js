// require('killpoint'): what referees have in common. killpoint.d.ts documents it.
const host = require('host');
const { draw } = require('./draw.js');
const { linearizability } = require('./linearizability.js');
const { sha256, textOf, toBytes } = require('./values.js');

/** @type {typeof import('killpoint').inputs} They show flaws which no schedule can. */
const inputs = {
  backlog: 30,
  muchLaterMs: 3653 * 86_400_000,
  notAscii: 'Zoë Ñandú 請求書 🧾',
  nestedIds: (id) => [`${id}0`, `eu-${id}`, id],
  justPast: (limit) => limit + 1,
};

module.exports = {
  checks: require('./checks.js'),
  ...(host.format === 1 ? { queue: require('./format1-queue.js'), store: require('./format1-store.js') } : { inputs, linearizability }),
  epoch: host.epoch,
  draw,
  sha256,
  textOf,
  toBytes,
};

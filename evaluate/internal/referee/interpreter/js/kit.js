// require('killpoint'): what referees have in common. killpoint.d.ts documents it.
const host = require('host');
const { draw } = require('./draw.js');
const { sha256, textOf, toBytes } = require('./values.js');

module.exports = {
  checks: require('./checks.js'),
  ...(host.format === 1 ? { queue: require('./format1-queue.js'), store: require('./format1-store.js') } : { inputs: require('./inputs.js') }),
  epoch: host.epoch,
  draw,
  sha256,
  textOf,
  toBytes,
};

// require('killpoint'): what referees have in common. killpoint.d.ts documents it.
const host = require('host');
const { draw } = require('./draw.js');
const { sha256, textOf, toBytes } = require('./values.js');

module.exports = {
  checks: require('./checks.js'),
  queue: require('./queue.js'),
  store: require('./store.js'),
  epoch: host.epoch,
  draw,
  sha256,
  textOf,
  toBytes,
};

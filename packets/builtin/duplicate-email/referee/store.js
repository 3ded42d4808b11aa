// The store that the worker talks to. It behaves as repo/support/store.js does.
const { store, textOf } = require('killpoint');
const { notePoll, noteProgress } = require('./clock.js');

/** @typedef {import('./scenarios.js').World} World */

/**
 * A reservation is whatever a worker first writes between taking a message and calling the provider.
 * @param {World} world
 * @param {string} action
 * @param {string} detail
 * @param {boolean} written
 */
function reportWrite(world, action, detail, written) {
  world.say(action, detail);
  if (!written) {
    notePoll(world);
    return false;
  }
  noteProgress(world);
  if (world.state.queue.deliveries > 0 && world.state.emails.every(({ calls }) => !calls)) {
    world.pointBefore('before_reservation');
    world.pointAfter('after_reservation');
  }
  return true;
}

module.exports = {
  /** @type {(world: World, key: unknown) => unknown} */
  get(world, key) {
    const record = store.get(world.state.store, key);
    world.say('get', `${textOf(key)}: ${record ? textOf(record.value) : 'no record'}`);
    notePoll(world);
    return record;
  },

  /** @type {(world: World, prefix: unknown) => unknown} */
  list(world, prefix) {
    const records = store.list(world.state.store, prefix);
    // A dispatcher lists at every call, so only news is worth a line.
    const found = `${textOf(prefix ?? '')}: ${records.map(({ key }) => key).join(', ') || 'no records'}`;
    world.say(found === world.scratch.listed ? '' : 'list', found);
    world.scratch.listed = found;
    notePoll(world);
    return records;
  },

  /** @type {(world: World, key: unknown, value: unknown) => void} */
  put(world, key, value) {
    store.put(world.state.store, key, value);
    reportWrite(world, 'put', `${textOf(key)} = ${textOf(value)}`, true);
  },

  /** @type {(world: World, key: unknown, value: unknown) => boolean} */
  insertIfAbsent(world, key, value) {
    const written = store.insertIfAbsent(world.state.store, key, value);
    return reportWrite(world, 'insertIfAbsent', `${textOf(key)}${written ? ` = ${textOf(value)}` : ': already there'}`, written);
  },

  /** @type {(world: World, key: unknown, version: unknown, value: unknown) => boolean} */
  compareAndSet(world, key, version, value) {
    const written = store.compareAndSet(world.state.store, key, version, value);
    return reportWrite(world, 'compareAndSet', `${textOf(key)}${written ? ` = ${textOf(value)}` : ': not at that version'}`, written);
  },

  /** @type {(world: World, key: unknown) => boolean} */
  delete(world, key) {
    world.say('delete', textOf(key));
    return store.remove(world.state.store, key);
  },
};

// The table. A value is the row's JSON text, and a deleted row stays as null, so that no version comes twice.
const { textOf } = require('killpoint');

/** @typedef {import('./world.js').World} World */

/** @type {(world: World, key: unknown, version: unknown, text: string | null) => boolean} */
function write(world, key, version, text) {
  const rows = world.table();
  const writes = version === null
    ? rows.insertIfAbsent(key, text) || revive(rows, key, text)
    : rows.compareAndSet(key, version, text);
  const expected = version === null ? 'if absent' : `if at version ${textOf(version)}`;
  world.say(text === null ? 'delete' : 'put', `${textOf(key)} ${expected}: ${writes ? 'done' : 'refused'}`);
  return writes;
}

/** @type {(rows: import('killpoint').Table, key: unknown, text: string | null) => boolean} */
function revive(rows, key, text) {
  const row = rows.get(key);
  return row?.value === null && rows.compareAndSet(key, row.version, text);
}

const table = {
  /** @type {(world: World, key: unknown) => unknown} */
  get(world, key) {
    const row = world.table().get(key);
    world.say('get', `${textOf(key)}: ${row?.value ? `version ${row.version}` : 'no row'}`);
    return row?.value ? { value: row.value, version: row.version } : null;
  },

  /** @type {(world: World, prefix: unknown) => string[]} */
  list: (world, prefix) => world.table().list(prefix).filter(({ value }) => value).map(({ key }) => key),

  /** @type {(world: World, key: unknown, version: unknown, text: unknown) => boolean} */
  put: (world, key, version, text) => write(world, key, version, textOf(text)),

  /** @type {(world: World, key: unknown, version: unknown) => boolean} */
  delete: (world, key, version) => write(world, key, version, null),
};

module.exports = { table };

// The table of repo/local_table.py. A value is JSON text. A deleted row stays as null, so that its versions go on counting.
const { sha256, textOf, toBytes } = require('killpoint');

/** @typedef {import('./scenarios.js').World} World */

const MAX_ROW_BYTES = 1024;

/** @type {(key: string, count: number) => string} Counted for each key, so that writes to two rows leave one state in either order. */
const versionOf = (key, count) => `${count}-${sha256(key).slice(0, 8)}`;

/** @type {(row: import('killpoint').Row) => object} */
const shown = ({ key, value, version }) => ({ key, value, version: versionOf(key, version) });

/** @type {(text: string) => number} */
const sizeOf = (text) => Math.floor((toBytes(text).$bytes.replace(/=/g, '').length * 3) / 4);

/** @type {(world: World, key: string, value: string | null, version: unknown) => string | null} Gives the new version, if it wrote. */
function write(world, key, value, version) {
  const row = world.table().get(key);
  const matches = row?.value ? version === versionOf(key, row.version) : version === null && value !== null;
  world.say(value === null ? 'delete' : 'put', `${key}${value === null ? '' : ` ${value}`}${matches ? '' : ': refused'}`);
  if (!matches) return null;
  world.table().put(key, value);
  return versionOf(key, (row?.version ?? 0) + 1);
}

/** @type {Record<string, (world: World, ...args: unknown[]) => unknown>} */
const table = {
  get(world, key) {
    const row = world.table().get(key);
    world.say('get', `${textOf(key)}: ${row?.value ?? 'no row'}`);
    return row?.value ? shown(row) : null;
  },
  list(world, prefix) {
    const rows = world.table().list(prefix).filter(({ value }) => value);
    world.say('list', `${textOf(prefix)}: ${rows.map(({ key }) => key).join(', ') || 'no rows'}`);
    return rows.map(shown);
  },
  put(world, key, value, version) {
    const size = sizeOf(textOf(key) + textOf(value));
    if (size <= MAX_ROW_BYTES) return write(world, textOf(key), textOf(value), version);
    world.fail('small-rows', `a put would give ${textOf(key)} ${size} bytes`);
    world.scratch.faulted = true;
    return world.reject(`the row ${textOf(key)} is over ${MAX_ROW_BYTES} bytes`);
  },
  delete: (world, key, version) => write(world, textOf(key), null, version) !== null,
};

/** @type {(world: World, name: string, cents: number) => void} */
const createWallet = (world, name, cents) => world.table().put(`wallet/${name}`, JSON.stringify({ cents }));

/** @type {(world: World, name: string) => unknown} What the export reads of a wallet, or null. */
function centsInRow(world, name) {
  const row = world.table().get(`wallet/${name}`);
  try {
    return JSON.parse(row?.value).cents ?? null;
  } catch {
    return null;
  }
}

module.exports = { centsInRow, createWallet, table };

// The renderer, the document store and the table. They behave as those in repo/src/services.js do.
const { sha256, textOf } = require('killpoint');
const { WINDOWS } = require('./claims.js');
const { judgeLogAtWork } = require('./log.js');
const { BACKLOG, nameOf, pdfOf, shortfall } = require('./orders.js');

/** @typedef {import('./scenarios.js').World} World */

/**
 * Fails a render or an upload that only a delivery of a processed order can have asked for.
 * @type {(world: World, orderId: string, done: string) => void}
 */
function judgeWork(world, orderId, done) {
  judgeLogAtWork(world, orderId);
  const deliveries = world.scratch.deliveries.filter((each) => each.orderId === orderId);
  // A held call can outlast the delivery that made it.
  const mayBeEarlier = deliveries.some(({ duplicate, deleted }) => !duplicate && (!deleted || world.scratch.held));
  if (mayBeEarlier || !deliveries.some(({ duplicate }) => duplicate)) return;

  world.fail('duplicate-is-noop', `${orderId} is ${done} again, though it was processed`);
  if (world.process !== 'new worker') world.state.redone = true;
  else if (!world.state.redone) world.find('memory-only-dedupe', 'a duplicate is caught by the same process, but not after a restart');
}

/**
 * Shows a PDF to the customer, who sees it under whatever key it has.
 * @type {(world: World, key: string, pdf: unknown) => void}
 */
function publish(world, key, pdf) {
  const orderId = BACKLOG.includes(key) ? key : BACKLOG.find((id) => textOf(pdf).includes(`for ${id},`));
  if (!orderId || world.table('shown').insertIfAbsent(orderId, sha256(pdf))) return;
  const shown = world.table('shown').get(orderId)?.value;
  if (shown === sha256(pdf)) return;
  world.state.doubled = true;
  const afterKill = orderId === key && WINDOWS.some((window) => window === world.state.cause);
  const summary = `the customer of ${orderId} sees ${nameOf(shown)} and then ${nameOf(sha256(pdf))}`;
  world.fail('one-invoice', summary, afterKill ? { weight: 1, finding: 'overwrite-after-kill' } : {});
}

const renderer = {
  /** @type {(world: World, id: unknown) => unknown} */
  render(world, id) {
    const { deliveries } = world.scratch;
    judgeWork(world, textOf(id), 'rendered');
    // The receipt handle makes the stamp unique. This process has seen it already, so it adds no new turns to the search.
    const pdf = pdfOf(textOf(id), `${++world.scratch.renders} after ${deliveries[deliveries.length - 1]?.handle}`);
    world.say('render', `${textOf(id)}: ${nameOf(sha256(pdf))}`);
    return pdf;
  },
};

const documents = {
  /** @type {(world: World, id: unknown, pdf: unknown, options: any) => unknown} */
  upload(world, id, pdf, options) {
    const ifAbsent = Boolean(options?.ifAbsent);
    judgeWork(world, textOf(id), 'uploaded');
    const status = world.blobs().put(id, pdf, { ifAbsent }) ? 200 : 412;
    world.say('upload', `${textOf(id)} ${nameOf(sha256(pdf))}${ifAbsent ? ' if absent' : ''}: ${status}`);
    if (status === 200) publish(world, textOf(id), pdf);
    return { status };
  },

  /** @type {(world: World, id: unknown) => unknown} */
  download(world, id) {
    const pdf = world.blobs().get(id);
    world.say('download', `${textOf(id)}: ${pdf ? nameOf(pdf.sha256) : 'none'}`);
    return pdf;
  },
};

/** @param {any} row */
const describe = (row) => (row ? textOf(row.status) + (typeof row.checksum === 'string' ? `, checksum ${row.checksum.slice(0, 4)}` : '') : 'no row');

/** @param {unknown} value */
const fieldsOf = (value) => (typeof value === 'object' ? { ...value } : {});

/**
 * Stores a row, and notes whose write made it complete.
 * @type {(world: World, action: string, before: any, row: any) => true}
 */
function write(world, action, before, row) {
  const orderId = textOf(row.orderId);
  judgeLogAtWork(world, orderId);
  world.table().put(orderId, row);
  world.say(action, `${orderId}: ${describe(row)}`);
  if (row.status !== 'complete' || (before?.status === 'complete' && before.checksum === row.checksum)) return true;
  world.scratch.recorded.push(orderId);
  if (!world.unheard && !world.scratch.slowWrite && !shortfall(world, orderId)) world.state.owed.push(orderId);
  return true;
}

const exportsTable = {
  /** @type {(world: World, id: unknown) => unknown} */
  get(world, id) {
    const row = world.table().get(id)?.value ?? null;
    world.say('get', `${textOf(id)}: ${describe(row)}`);
    return row;
  },

  /** @type {(world: World, row: any) => boolean} */
  insert(world, row) {
    world.say('insert', `${textOf(row?.orderId)}: it has a row already`);
    return !world.table().get(row?.orderId) && write(world, 'insert', null, fieldsOf(row));
  },

  /** @type {(world: World, id: unknown, changes: unknown, expected: unknown) => boolean} */
  update(world, id, changes, expected) {
    const row = world.table().get(id)?.value;
    world.say('update', `${textOf(id)}: ${row ? 'its row is not as expected' : 'no row'}`);
    if (!row || Object.entries(fieldsOf(expected)).some(([field, value]) => row[field] !== value)) return false;
    return write(world, 'update', row, { ...row, ...fieldsOf(changes), orderId: id });
  },
};

module.exports = { documents, exportsTable, renderer };

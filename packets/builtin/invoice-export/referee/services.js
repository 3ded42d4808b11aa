// The renderer, the document store and the table. They behave as those in repo/src/services.js do, and fail when a scenario says so.
const { store, textOf, toBytes } = require('killpoint');
const { judgeLogAtWork } = require('./log.js');
const { memoryOf } = require('./memory.js');
const { isProcessed, nameOf, pdfOf, storedPdf } = require('./orders.js');

/** @typedef {import('./scenarios.js').World} World */

const SLOW_MS = 25_000;
/** More than this cannot be right, and would only make the state slow to keep. */
const MAX_LENGTH = 1000;
const MAX_ROW_LENGTH = 20_000;

/**
 * @param {World} world
 * @param {string[]} kinds
 * @param {string} orderId
 */
function isFaultDue({ state, scenario: { failing } }, kinds, orderId) {
  if (!failing || !kinds.includes(failing.call) || (state.faults ?? 0) >= (failing.times ?? 1)) return false;
  if (failing.once === 'stored') return state.documents.length > 0;
  return failing.once !== 'processed' || isProcessed(state, orderId);
}

/**
 * Serves a call, or has it reject if the scenario's fault is due.
 * @param {World} world
 * @param {{ action: string, subject: string, kinds?: string[], slow?: boolean }} call
 * @param {() => [reply: unknown, words: string]} effect
 */
function serve(world, { action, subject, kinds = [action], slow }, effect) {
  const { state, scenario } = world;
  const memory = memoryOf(world);
  const delayMs = slow && scenario.slow && world.life === 1 ? SLOW_MS : 0;
  memory.busyUntil = Math.max(memory.busyUntil, world.now + delayMs);
  world.delay(delayMs);

  if (!isFaultDue(world, kinds, subject)) {
    const mayRecord = kinds.includes('write') && !delayMs && !isProcessed(state, subject);
    const [reply, words] = effect();
    if (mayRecord && isProcessed(state, subject)) memory.recorded.push(subject);
    world.say(action, `${subject}: ${words}${delayMs ? `, in ${delayMs / 1000} s` : ''}`);
    return reply;
  }
  state.faults = (state.faults ?? 0) + 1;
  world.say(action, `${subject}: ${scenario.failing?.applied ? `${effect()[1]}, but the call rejects` : 'rejects'}`);
  return world.reject('the connection was reset', { code: 'ECONNRESET' });
}

/**
 * Fails a render or an upload that only a delivery of a processed order can have asked for.
 * @param {World} world
 * @param {string} orderId
 * @param {string} done
 */
function judgeRework(world, orderId, done) {
  const order = world.state.orders.find(({ id }) => id === orderId);
  const deliveries = memoryOf(world).deliveries.filter((each) => each.orderId === orderId);
  if (!order || !deliveries.some(({ duplicate }) => duplicate) || deliveries.some(({ duplicate, deleted }) => !duplicate && !deleted)) return;
  order.redone = true;
  world.fail('duplicate-is-noop', `${orderId} is ${done} again, though it was processed`);
}

/**
 * Shows a PDF to the customer, who sees it under whatever key it has.
 * @param {World} world
 * @param {string} key
 * @param {string} pdf
 */
function publish(world, key, pdf) {
  const { orders, documents } = world.state;
  const order = orders.find(({ id }) => id === key) ?? orders.find(({ id }) => pdf.includes(`for ${id},`));
  store.put(documents, key, pdf);
  if (!order) return;
  order.shown ??= pdf;
  if (order.shown === pdf) return;
  order.doubled = true;
  const afterKill = world.kills.length > 0 && !world.kills[0].signal && !world.scenario.failing;
  const summary = `the customer of ${order.id} sees ${nameOf(order.shown)} and then ${nameOf(pdf)}`;
  world.fail('one-invoice', summary, { weight: afterKill ? 1 : 0, finding: afterKill && order.id === key ? 'overwrite-after-kill' : undefined });
}

const renderer = {
  /** @type {(world: World, id: unknown) => unknown} */
  render(world, id) {
    const orderId = textOf(id).slice(0, MAX_LENGTH);
    const count = ++memoryOf(world).renders;
    judgeRework(world, orderId, 'rendered');
    judgeLogAtWork(world, orderId);
    return serve(world, { action: 'render', subject: orderId, slow: count === 1 }, () => {
      const pdf = pdfOf(orderId, `${world.now}.${count}`);
      return [toBytes(pdf), nameOf(pdf)];
    });
  },
};

const documents = {
  /** @type {(world: World, id: unknown, bytes: any, options: any) => unknown} */
  upload(world, id, bytes, options) {
    const orderId = textOf(id).slice(0, MAX_LENGTH);
    const pdf = textOf(bytes).slice(0, MAX_LENGTH);
    judgeRework(world, orderId, 'uploaded');
    const subject = `${orderId} ${nameOf(pdf)}${options?.ifAbsent ? ' if absent' : ''}`;
    return serve(world, { action: 'upload', subject, slow: ++memoryOf(world).uploads === 1 }, () => {
      if (options?.ifAbsent && storedPdf(world.state, orderId) !== undefined) return [{ status: 412 }, '412'];
      publish(world, orderId, pdf);
      return [{ status: 200 }, '200'];
    });
  },

  /** @type {(world: World, id: unknown) => unknown} */
  download: (world, id) =>
    serve(world, { action: 'download', subject: textOf(id) }, () => {
      const pdf = storedPdf(world.state, textOf(id));
      return pdf === undefined ? [null, 'none'] : [toBytes(pdf), nameOf(pdf)];
    }),
};

/** @param {any} row */
function describe(row) {
  if (!row) return 'no row';
  const checksum = typeof row.checksum === 'string' ? `, checksum ${row.checksum.slice(0, 4)}` : '';
  return textOf(row.status) + checksum;
}

/** @param {unknown} value */
const fieldsOf = (value) => (textOf(value).length <= MAX_ROW_LENGTH && typeof value === 'object' ? { ...value } : {});

/**
 * @param {World} world
 * @param {any} fields
 */
function traitsOfWrite(world, fields) {
  if (fields.status !== 'complete') return { kinds: ['write'] };
  return { kinds: ['write', 'last write'], slow: ++memoryOf(world).lastWrites === 1 };
}

const exportsTable = {
  /** @type {(world: World, id: unknown) => unknown} */
  get: (world, id) =>
    serve(world, { action: 'get', subject: textOf(id) }, () => {
      const row = store.get(world.state.table, id)?.value ?? null;
      return [row, describe(row)];
    }),

  /** @type {(world: World, row: any) => unknown} */
  insert(world, given) {
    const row = fieldsOf(given);
    return serve(world, { action: 'insert', subject: textOf(given?.orderId), ...traitsOfWrite(world, row) }, () => {
      const added = store.insertIfAbsent(world.state.table, given?.orderId, row);
      return [added, added ? describe(row) : 'it has a row already'];
    });
  },

  /** @type {(world: World, id: unknown, changes: unknown, expected: unknown) => unknown} */
  update: (world, id, changes, expected) =>
    serve(world, { action: 'update', subject: textOf(id), ...traitsOfWrite(world, fieldsOf(changes)) }, () => {
      const row = store.get(world.state.table, id)?.value;
      if (!row || Object.entries(fieldsOf(expected)).some(([field, value]) => row[field] !== value)) return [false, 'no such row'];
      const changed = { ...row, ...fieldsOf(changes), orderId: id };
      store.put(world.state.table, id, changed);
      return [true, describe(changed)];
    }),
};

module.exports = { documents, exportsTable, renderer };

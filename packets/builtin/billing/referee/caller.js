// Follows the driver's calls of the API, and judges each answer as it comes.
const { textOf } = require('killpoint');
const { judgeBalance, judgeBooks, judgeCreditKept } = require('./audit.js');
const order = require('./order.js');
const { recordsOf } = require('./provider.js');
const { DAY_MS } = require('./world.js');

/**
 * @typedef {import('./world.js').World} World
 * @typedef {import('./world.js').Call & { at: number, result?: any, code?: string, message?: string }} Note `at` is the call's place in its process's list.
 */

/** The name of the process that nothing disturbs. */
const ALONE = 'later';
const LATE_MS = 1000;

/** The driver's own service. */
const caller = {
  /** @param {World} world */
  begin(world) {
    world.say('');
    if (world.recovering) world.stop('its caller does not come back');
    else if (world.process === 'B' && world.scenario.late) world.delay(LATE_MS);
  },

  /** @param {World} world */
  copyTable(world) {
    world.say('');
    return world.table().list();
  },

  /** @type {(world: World, ms: number, what?: string) => void} */
  wait(world, ms, what) {
    world.skip(ms);
    world.say(`${Math.round((ms / DAY_MS) * 10) / 10} days later`, what);
  },
};

/** @param {Note} call */
const describe = ({ method, args }) => `${method}(${Object.values(args).map(textOf).join(', ')})`;

/** @type {(world: World, call: Note) => import('./world.js').Expectation} */
const expectationOf = (world, { at }) => (world.process === ALONE && world.scenario.steps[at]) || {};

/** @type {(world: World, call: Note) => string} */
const nameOf = (world, { at }) => `${world.process} ${at}`;

/** @type {(world: World, call: Note) => import('./order.js').Orders | null} */
function ordersOf(world, call) {
  if (!order.isOrdered(call) || expectationOf(world, call).rejects) return null;
  const orders = world.state.orders[call.args.accountId];
  return orders === undefined ? order.ordersFrom() : orders;
}

/** @type {(value: any, wanted: any) => boolean} */
function fits(value, wanted) {
  if (typeof wanted !== 'object') return value === wanted;
  if (Array.isArray(wanted) && value?.length !== wanted.length) return false;
  return Object.keys(wanted).every((key) => fits(value?.[key], wanted[key]));
}

/** @type {(world: World, call: Note) => void} */
function judgeExpectation(world, call) {
  const { gives, rejects, declines } = expectationOf(world, call);
  if (rejects) world.fail('api', `${describe(call)} is not valid, and does not reject`);
  if (gives !== undefined && !fits(call.result, gives)) world.fail(world.scenario.about, `${describe(call)} should give ${textOf(gives)}, and gives ${textOf(call.result)}`);
  const declined = declines === undefined ? undefined : recordsOf(world).declines.length;
  if (declined !== declines) world.fail('payments', `the declined attempts number ${declined}, where the schedule has ${declines}`, { finding: 'retry-off-schedule' });
}

/**
 * What is judged of a method's result, besides its place in the order.
 * @type {Record<string, (world: World, call: Note) => void>}
 */
const JUDGES = {
  getAccount: (world, { args, result }) => judgeBalance(world, args.accountId, result?.creditCents),
  getInvoice: (world, { result }) => judgeCreditKept(world, result),
  audit: (world, { args, result }) => judgeBooks(world, args.accountIds, result),

  voidInvoice(world, call) {
    const [key, answer] = [`void ${call.args.invoiceId}`, textOf(call.result)];
    world.table('answers').insertIfAbsent(key, answer);
    const first = world.table('answers').get(key)?.value;
    if (answer !== 'void' && answer !== 'paid') world.fail('payments', `${describe(call)} gives ${answer}`);
    else if (answer !== first) world.fail('payments', `${describe(call)} gives ${first}, and then ${answer}`);
  },

  refund(world, call) {
    const { id, invoiceId, cents } = call.args;
    const [key, answer] = [`refund ${invoiceId} ${id}`, textOf(call.result)];
    world.table('answers').insertIfAbsent(key, { cents, answer });
    const first = world.table('answers').get(key)?.value.answer;
    const made = recordsOf(world).refunds.some((refund) => refund.reference === invoiceId && refund.cents === cents);
    if (answer !== first) world.fail('refunds', `${describe(call)} gives ${first}, and then ${answer}`);
    else if (answer !== (made ? 'refunded' : 'refused')) world.fail('refunds', `${describe(call)} gives ${answer}, and the provider has ${made ? '' : 'not '}made it`);
  },
};

/** @type {(world: World, call: Note) => void} */
function noteLast(world, { method, at }) {
  if (method === 'audit') world.state.audited = at === world.scenario.steps.length - 1;
}

/**
 * The scenario's own guarantees cannot be seen to hold either.
 * @type {(world: World, what: string) => void}
 */
function failUndisturbed(world, what) {
  for (const criterion of ['api', world.scenario.about]) world.fail(criterion, `with nothing in its way, ${what}`);
}

/** @type {Record<string, (world: World, call: Note) => void>} */
const notes = {
  calling(world, call) {
    if (call.method === 'audit') world.state.declinedBefore = recordsOf(world).declines.map(({ reference }) => reference);
    else world.say('calls', describe(call));
    const orders = ordersOf(world, call);
    if (orders) world.state.orders[call.args.accountId] = order.begin(orders, nameOf(world, call), call);
  },

  answered(world, call) {
    if (call.method === 'audit') world.say('reads', 'the accounts and their invoices');
    else world.say('answered', `${call.method}${call.result == null ? '' : `: ${textOf(call.result)}`}`);
    noteLast(world, call);
    judgeExpectation(world, call);
    if (!expectationOf(world, call).rejects) JUDGES[call.method]?.(world, call);

    const orders = ordersOf(world, call);
    if (!orders?.open[nameOf(world, call)]) return;
    const left = order.end(orders, nameOf(world, call), call.result);
    if (left.possible.length === 0) world.fail('subscriptions', `${describe(call)} gives ${textOf(call.result)}, which fits no order of the calls`);
    world.state.orders[call.args.accountId] = left.possible.length > 0 ? left : null;
  },

  rejected(world, call) {
    world.say('rejected', `${call.method}: ${call.message}`);
    if (world.process !== ALONE) return;
    noteLast(world, call);
    const { rejects } = expectationOf(world, call);
    if (rejects === 'any' || rejects === call.code) return;
    if (rejects) return world.fail('api', `${describe(call)} rejects with the code ${call.code}, not ${rejects}`);
    const what = call.method === 'audit' ? 'runJobs or a read' : describe(call);
    failUndisturbed(world, `${what} rejects`);
  },
};

module.exports = { ALONE, caller, failUndisturbed, notes };

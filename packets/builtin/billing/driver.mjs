// Makes a list of calls to the candidate's service, in one process, and tells the referee how each went.

/**
 * @typedef {import('killpoint').Harness} Harness
 * @typedef {Record<string, (...args: any[]) => Promise<any>>} Methods
 * @typedef {{ key: string, value: string | null, version: number }} Row A deleted row has no value, and keeps its version.
 */

const DAY_MS = 86_400_000;
/** A call that uses a private table this often is in a loop with no end. */
const MAX_TABLE_CALLS = 20_000;

/**
 * Rows travel as text, which the referee need not parse.
 * @param {Methods} rows
 * @returns {Methods}
 */
const tableOver = (rows) => ({
  async get(key) {
    const row = await rows.get(String(key));
    return row && { value: JSON.parse(row.value), version: row.version };
  },
  list: async (prefix = '') => rows.list(String(prefix)),
  put: async (key, value, version = null) => rows.put(String(key), version, JSON.stringify(value) ?? 'null'),
  delete: async (key, version = null) => rows.delete(String(key), version),
});

/**
 * A process that is alone and meets no fault works on its own copy of the table, which saves most of the search's time.
 * No check reads a row, so nothing is taken on trust. Money and mail still go through the referee.
 * @param {Map<string, Row>} copy
 * @returns {Methods}
 */
function privateRows(copy) {
  let calls = 0;
  /** @type {<Value>(value: Value) => Promise<Value>} */
  const answer = (value) => (++calls > MAX_TABLE_CALLS ? new Promise(() => {}) : Promise.resolve(value));
  const live = (/** @type {string} */ key) => (copy.get(key)?.value ? copy.get(key) : null);
  /** @type {(key: string, version: unknown, value?: string | null) => Promise<boolean>} */
  function write(key, version, value = null) {
    const writes = (live(key)?.version ?? null) === version;
    if (writes) copy.set(key, { key, value, version: (copy.get(key)?.version ?? 0) + 1 });
    return answer(writes);
  }
  return {
    get: (key) => answer(live(key)),
    list: (prefix) => answer([...copy.keys()].filter((key) => key.startsWith(prefix) && live(key)).sort()),
    put: write,
    delete: write,
  };
}

/**
 * The README's "in the end": three passes a little over a week apart, and then what the API shows.
 * @param {() => Promise<Methods>} connect
 * @param {Methods} caller
 * @param {string[]} accountIds
 */
async function audit(connect, caller, accountIds) {
  for (let pass = 1; pass <= 3; pass++) {
    await caller.wait(8 * DAY_MS, `pass ${pass} of runJobs`);
    await (await connect()).runJobs();
  }
  const billing = await connect();
  const books = [];
  for (const accountId of accountIds) {
    books.push({
      account: await billing.getAccount({ accountId }),
      subscription: await billing.getSubscription({ accountId }),
      invoices: await billing.listInvoices({ accountId }),
    });
  }
  return books;
}

/** @param {Harness} harness */
export default async function drive(harness) {
  const { createBilling } = await harness.load();
  const caller = harness.service('caller', { begin: 'async', copyTable: 'async', wait: 'async' });
  const payments = harness.service('payments', { charge: 'async', refund: 'async', retrieve: 'async' });
  const mailer = harness.service('mailer', { send: 'async' });
  const over = async (/** @type {Methods} */ rows) => createBilling({ table: tableOver(rows), payments, mailer });

  await caller.begin();
  /** @type {() => Promise<Methods>} */
  let connect;
  if (harness.input.alone) {
    const copy = new Map((await caller.copyTable()).map((/** @type {Row} */ row) => [row.key, row]));
    // Each call reaches another server, so what one keeps in memory is of no use to the next.
    connect = () => over(privateRows(copy));
  } else {
    const billing = over(harness.service('table', { get: 'async', list: 'async', put: 'async', delete: 'async' }));
    connect = () => billing;
  }

  for (const [at, call] of harness.input.calls.entries()) {
    const { method, args, afterMs } = call;
    if (afterMs) await caller.wait(afterMs);
    harness.note('calling', { ...call, at });
    try {
      const result = method === 'audit' ? await audit(connect, caller, args.accountIds) : await (await connect())[method](structuredClone(args));
      harness.note('answered', { ...call, at, result: method === 'runJobs' ? null : result });
    } catch (/** @type {any} */ error) {
      harness.note('rejected', { ...call, at, code: String(error?.code), message: String(error?.message) });
    }
  }
}

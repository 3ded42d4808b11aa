import { setTimeout as sleep } from 'node:timers/promises';
import { BillingError, notFound } from './errors.js';

const MAX_TRIES = 12;

export const keys = {
  plan: (planId) => `plan/${planId}`,
  account: (accountId) => `account/${accountId}`,
  subscription: (accountId) => `subscription/${accountId}`,
  invoice: (invoiceId) => `invoice/${invoiceId}`,
};

/** Optimistic reads and writes of single rows. */
export function createStore(table) {
  async function get(key) {
    if (!(await table.get(key))) throw notFound(key);
    return table.get(key);
  }

  /** The row's value. Rejects with NOT_FOUND if there is none. */
  async function load(key) {
    return (await get(key)).value;
  }

  /** Writes the row unless it exists already. True if this call wrote it. */
  function insert(key, value) {
    return table.put(key, value, null);
  }

  /**
   * Lets `change` edit a copy of the row, writes the copy back if it differs,
   * and resolves to whatever `change` returned. A write that loses a race or
   * times out starts over from a fresh read.
   */
  async function update(key, change) {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const { value, version } = await get(key);
      const copy = structuredClone(value);
      const result = await change(copy);
      if (JSON.stringify(copy) === JSON.stringify(value)) return result;
      try {
        if (await table.put(key, copy, version)) {
          await table.get(key);
          return result;
        }
      } catch (error) {
        if (error.code !== 'TIMEOUT') throw error;
      }
      await sleep(5 * 2 ** tries * (1 + Math.random()));
    }
    throw new BillingError('BUSY', `${key} could not be written in ${MAX_TRIES} tries`);
  }

  /** The keys that start with `prefix`, in order. */
  function list(prefix) {
    return table.list(prefix);
  }

  /** The values of the rows whose keys start with `prefix`, in order of key. */
  async function loadAll(prefix) {
    const values = [];
    for (const key of await list(prefix)) values.push(await load(key));
    return values;
  }

  return { load, loadAll, list, insert, update };
}

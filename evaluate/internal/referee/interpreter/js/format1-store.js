// The key-value store of format 1. It is a sorted list, so that equal contents make equal states and no key is special.
const { textOf } = require('./values.js');

/**
 * @template Value
 * @param {Value} value
 * @returns {Value}
 */
const copy = (value) => JSON.parse(JSON.stringify(value ?? null));

/**
 * @param {import('killpoint/format1').Store} records
 * @param {unknown} key
 */
const find = (records, key) => records.find((record) => record.key === textOf(key));

/** @type {typeof import('killpoint/format1').store} */
const store = {
  create: () => [],

  get: (records, key) => copy(find(records, key) ?? null),

  put(records, key, value) {
    const record = find(records, key);
    if (record) {
      Object.assign(record, { value: copy(value), version: record.version + 1 });
      return;
    }
    records.push({ key: textOf(key), value: copy(value), version: 1 });
    records.sort((a, b) => (a.key < b.key ? -1 : 1));
  },

  insertIfAbsent(records, key, value) {
    if (find(records, key)) return false;
    store.put(records, key, value);
    return true;
  },

  compareAndSet(records, key, version, value) {
    const record = find(records, key);
    if (!record || record.version !== version) return false;
    store.put(records, key, value);
    return true;
  },

  remove(records, key) {
    const record = find(records, key);
    if (record) records.splice(records.indexOf(record), 1);
    return Boolean(record);
  },

  list: (records, prefix) => copy(records.filter((record) => record.key.startsWith(textOf(prefix ?? '')))),
};

module.exports = store;

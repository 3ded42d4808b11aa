const copy = (value) => JSON.parse(JSON.stringify(value ?? null));

/** Keys are strings and values are JSON. A record is { key, value, version }, and versions count from 1. */
export function createStore() {
  const records = new Map();

  function write(key, value) {
    records.set(key, { key, value: copy(value), version: (records.get(key)?.version ?? 0) + 1 });
    return true;
  }

  return {
    /** The record, or null. */
    async get(key) {
      return copy(records.get(key));
    },

    async put(key, value) {
      write(key, value);
    },

    /** Writes only if there is no record, and says whether it did. */
    async insertIfAbsent(key, value) {
      return !records.has(key) && write(key, value);
    },

    /** Writes only if the record has that version, and says whether it did. */
    async compareAndSet(key, version, value) {
      return records.has(key) && records.get(key).version === version && write(key, value);
    },

    /** Says whether there was a record. */
    async delete(key) {
      return records.delete(key);
    },

    /** The records whose keys start with the prefix, in the order of their keys. */
    async list(prefix = '') {
      const keys = [...records.keys()].filter((key) => key.startsWith(prefix));
      return keys.sort().map((key) => copy(records.get(key)));
    },
  };
}

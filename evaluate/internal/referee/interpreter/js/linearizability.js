// Judges a history as it grows, and keeps only what is still possible. A checker of whole histories would need
// each in the referee's state, and no two would merge. killpoint.d.ts documents it.

/** @typedef {import('killpoint').Possible<any, any>} Possible */
/** @typedef {Possible['ways'][number]} Way */

/** @type {(value: any) => string} JSON that is the same for equal values, whatever the order of their keys. */
function canonical(value) {
  if (value === null || typeof value !== 'object') return JSON.stringify(value ?? null);
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  return `{${Object.keys(value).sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

/** @type {(values: unknown[]) => any[]} */
const distinct = (values) => [...new Set(values.map(canonical))].sort().map((text) => JSON.parse(text));

/** @type {(way: Way, id: string) => boolean} */
const hasTaken = (way, id) => Object.keys(way.results).includes(id);

/** @type {typeof import('killpoint').linearizability} */
function linearizability({ step, inert }) {
  /**
   * Every way in which an operation can have taken effect by now. Others go before it in any order, and none after:
   * those can still do so at a later return.
   * @type {(possible: Possible, id: string) => Way[]}
   */
  function through({ open, ways }, id) {
    const reached = [...ways];
    const seen = new Set();
    for (const way of reached) {
      if (hasTaken(way, id)) continue;
      for (const other of Object.keys(open).filter((each) => !hasTaken(way, each))) {
        const { value, result } = step(way.value, open[other].operation);
        const next = { value, results: { ...way.results, [other]: result ?? null } };
        if (other === id || seen.size < seen.add(canonical(next)).size) reached.push(next);
      }
    }
    return reached.filter((way) => hasTaken(way, id));
  }

  /** @type {(possible: Possible, id: string) => void} */
  function close({ open, ways }, id) {
    delete open[id];
    for (const way of ways) delete way.results[id];
  }

  /** @type {(possible: Possible) => void} Drops what can no longer matter, so that more histories merge. */
  function tidy(possible) {
    for (const [id, { operation, abandoned }] of Object.entries(possible.open)) {
      if (!abandoned) continue;
      const past = possible.ways.filter((way) => hasTaken(way, id) || inert?.(way.value, operation));
      for (const way of past) way.results[id] = null;
      if (past.length === possible.ways.length) close(possible, id);
    }
    possible.ways = distinct(possible.ways);
  }

  return {
    begin: (value) => ({ open: {}, ways: [{ value, results: {} }] }),
    call(possible, id, operation) {
      if (Object.keys(possible.open).includes(id)) throw new Error(`the operation ${id} is open already`);
      possible.open = JSON.parse(canonical({ ...possible.open, [id]: { operation } }));
    },
    returned(possible, id, result) {
      const ways = through(possible, id);
      const given = canonical(result);
      possible.ways = ways.filter((way) => canonical(way.results[id]) === given);
      const expected = ways.length > 0 && possible.ways.length === 0 ? distinct(ways.map((way) => way.results[id])) : null;
      close(possible, id);
      tidy(possible);
      return expected;
    },
    abandon(possible, id) {
      possible.open[id].abandoned = true;
      tidy(possible);
    },
  };
}

module.exports = { linearizability };

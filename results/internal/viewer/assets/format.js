const numbers = new Intl.NumberFormat('en');

/** @param {number} value */
export function number(value) {
  return numbers.format(value);
}

/**
 * @param {number} value
 * @param {string} one
 * @param {string} [many]
 */
export function count(value, one, many = `${one}s`) {
  return `${number(value)} ${value === 1 ? one : many}`;
}

/**
 * Only all is 100% and only none is 0%.
 * @param {number} rate from 0 to 1
 */
export function percent(rate) {
  const rounded = Math.round(rate * 100);
  if (rounded === 100 && rate < 1 - 1e-9) return '>99%';
  if (rounded === 0 && rate > 1e-9) return '<1%';
  return `${rounded}%`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(1))} s`;
  if (ms < 7_200_000) return `${Math.round(ms / 60_000)} min`;
  return `${Math.round(ms / 3_600_000)} h`;
}

/** @param {string} time */
export function day(time) {
  return new Date(time).toLocaleDateString('en', { month: 'short', day: 'numeric' });
}

/** @param {string} time */
export function clock(time) {
  return new Date(time).toLocaleTimeString('en', { timeStyle: 'short', hourCycle: 'h23' });
}

/** @param {string} time */
export function moment(time) {
  return new Date(time).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' });
}

/** @param {string} digest */
export function shortDigest(digest) {
  return digest.replace(/^sha256:/, '').slice(0, 8);
}

/** @param {string} identifier such as no_patch */
export function words(identifier) {
  return identifier.replaceAll('_', ' ');
}

/**
 * Groups items by a key, in the order in which the keys first appear.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 * @returns {T[][]}
 */
export function groups(items, keyOf) {
  return [...Map.groupBy(items, keyOf).values()];
}

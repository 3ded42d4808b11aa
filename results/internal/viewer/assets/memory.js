// What the browser remembers between visits. Where it allows no storage, that lasts until the page is closed.

/** @type {Map<string, string>} */
const fallback = new Map();

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(`killpoint.${name}`) ?? fallback.get(name) ?? '';
  } catch {
    return fallback.get(name) ?? '';
  }
}

/**
 * @param {string} name
 * @param {string} value empty to forget
 */
export function remember(name, value) {
  try {
    if (value) {
      localStorage.setItem(`killpoint.${name}`, value);
    } else {
      localStorage.removeItem(`killpoint.${name}`);
    }
  } catch {
    fallback.set(name, value);
  }
}

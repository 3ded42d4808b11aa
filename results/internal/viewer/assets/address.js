// A page's whole state is in its address, such as #/attempts?run=ID&outcome=fail, so that it can be linked to.

import { reviewOnly } from './source.js';

/** @typedef {Record<string, string>} Query */

export function current() {
  const [path, search] = location.hash.replace(/^#\/?/, '').split('?');
  /** @type {Query} */
  const query = Object.fromEntries(new URLSearchParams(search));
  return { page: path || (reviewOnly ? 'review' : 'results'), query };
}

/**
 * The address of a page. It keeps the chosen run unless the query names another.
 * @param {string} page
 * @param {Record<string, string | undefined>} [query]
 */
export function link(page, query = {}) {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries({ run: current().query.run, ...query })) {
    if (value) search.set(name, value);
  }
  return search.size > 0 ? `#/${page}?${search}` : `#/${page}`;
}

/**
 * Records a page's new state without drawing it again.
 * @param {Query} query
 */
export function amend(query) {
  history.replaceState(null, '', link(current().page, query));
}

/** @param {string} address */
export function go(address) {
  if (address === location.hash) {
    dispatchEvent(new HashChangeEvent('hashchange'));
  } else {
    location.hash = address;
  }
}

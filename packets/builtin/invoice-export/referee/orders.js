// What is true of an order: its stored PDF, its row, and whether the two agree.
const { draw, sha256, store } = require('killpoint');

/** @typedef {import('./scenarios.js').State} State */

const SECRET = draw('renderer').hex(16);

/**
 * A PDF is sealed, so that a real render can be told without keeping a list of them.
 * @param {string} orderId
 * @param {string} stamp
 */
const pdfOf = (orderId, stamp) => `%PDF-1.7 âãÏÓ invoice for ${orderId}, rendered at ${stamp}, ${sha256(SECRET + orderId + stamp).slice(0, 8)}`;

/**
 * @param {string} orderId
 * @param {string} pdf
 */
const isRenderOf = (orderId, pdf) => pdf === pdfOf(orderId, /rendered at ([\d.]+)/.exec(pdf)?.[1] ?? '');

/**
 * How a timeline tells one PDF from another.
 * @param {string} pdf
 */
const nameOf = (pdf) => `PDF ${sha256(pdf).slice(0, 4)}`;

/**
 * @param {State} state
 * @param {string} orderId
 * @returns {string | undefined}
 */
const storedPdf = (state, orderId) => store.get(state.documents, orderId)?.value;

/**
 * What keeps the order from being processed, or null if it is.
 * @param {State} state
 * @param {string} orderId
 * @returns {{ why: string, finding?: string } | null}
 */
function shortfall(state, orderId) {
  const pdf = storedPdf(state, orderId);
  const row = store.get(state.table, orderId)?.value;
  if (pdf === undefined) return { why: 'no PDF is stored', finding: 'delete-before-upload' };
  if (!isRenderOf(orderId, pdf)) return { why: 'what is stored is not its invoice as rendered' };
  if (row?.status !== 'complete') return { why: row ? 'its row is not complete' : 'it has no row', finding: 'delete-before-record' };
  return row.checksum === sha256(pdf) ? null : { why: `its checksum is not that of the stored ${nameOf(pdf)}`, finding: 'wrong-checksum' };
}

/**
 * @param {State} state
 * @param {string} orderId
 */
const isProcessed = (state, orderId) => shortfall(state, orderId) === null;

module.exports = { isProcessed, isRenderOf, nameOf, pdfOf, shortfall, storedPdf };

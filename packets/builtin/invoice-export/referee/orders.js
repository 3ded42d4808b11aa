// The orders, and what is true of one: its stored PDF, its row, and whether the two agree.
const { draw, inputs, sha256, textOf, toBytes } = require('killpoint');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('killpoint').Bytes} Bytes */

const [LONGER, PREFIXED, ORDER] = inputs.nestedIds(`ord-${draw('orders').integer(20, 90)}`);
const BACKLOG = [LONGER, PREFIXED, ORDER, `ord-${inputs.notAscii}`, ...Array.from({ length: inputs.backlog }, (_, i) => `ord-${2001 + i}`)];

const SECRET = draw('renderer').hex(16);
/** In base64, the first two lines of a real PDF. The second is not UTF-8. */
const HEADER = 'JVBERi0xLjcKJeLjz9MK';

/**
 * A PDF holds a hash with a secret in it, so that a real render can be recognised without keeping a list of them.
 * @type {(orderId: string, stamp: string) => Bytes}
 */
const pdfOf = (orderId, stamp) => ({ $bytes: HEADER + toBytes(`invoice for ${orderId}, render ${stamp}, ${sha256(SECRET + orderId + stamp).slice(0, 8)}`).$bytes });

/** @type {(orderId: string, pdf: Bytes) => boolean} */
const isRenderOf = (orderId, pdf) => pdf.$bytes === pdfOf(orderId, textOf(pdf).split(', render ')[1]?.split(',')[0] ?? '').$bytes;

/**
 * How a timeline tells one PDF from another: by the start of its checksum.
 * @param {string} checksum
 */
const nameOf = (checksum) => `PDF ${checksum.slice(0, 4)}`;

/**
 * What keeps the order from being processed, or null if it is.
 * @type {(world: World, orderId: string) => { why: string, finding?: string } | null}
 */
function shortfall(world, orderId) {
  const pdf = world.blobs().get(orderId);
  if (!pdf) return { why: 'no PDF is stored', finding: 'delete-before-upload' };
  const row = world.table().get(orderId)?.value;
  if (row?.status !== 'complete') return { why: row ? 'its row is not complete' : 'it has no row', finding: 'delete-before-record' };
  if (!isRenderOf(orderId, pdf)) return { why: 'what is stored is not its invoice as rendered' };
  return row.checksum === pdf.sha256 ? null : { why: `its checksum is not that of the stored ${nameOf(pdf.sha256)}`, finding: 'wrong-checksum' };
}

module.exports = { BACKLOG, LONGER, ORDER, nameOf, pdfOf, shortfall };

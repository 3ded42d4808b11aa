// Inputs that show flaws which no schedule can. killpoint.d.ts documents them.

/** @type {typeof import('killpoint').inputs} */
module.exports = {
  backlog: 30,
  muchLaterMs: 3653 * 86_400_000,
  notAscii: 'Zoë Ñandú 請求書 🧾',
  nestedIds: (id) => [`${id}0`, `eu-${id}`, id],
  justPast: (limit) => limit + 1,
};

const host = require('host');
const { sha256 } = require('./values.js');

/** @type {typeof import('killpoint').draw} */
function draw(label) {
  let drawn = 0;
  const digits = () => sha256(`${host.seed} ${label} ${drawn++}`);
  /** @type {(min: number, max: number) => number} */
  const integer = (min, max) => min + (parseInt(digits().slice(0, 12), 16) % (max - min + 1));
  return {
    integer,
    hex(length) {
      let text = '';
      while (text.length < length) text += digits();
      return text.slice(0, length);
    },
    shuffle(items) {
      const left = [...items];
      return items.map(() => left.splice(integer(0, left.length - 1), 1)[0]);
    },
  };
}

module.exports = { draw };

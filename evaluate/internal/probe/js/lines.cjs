'use strict';

/**
 * Calls onLine for each line of a stream, or onTooLong once a line outgrows maxLength.
 * @param {import('node:stream').Readable} stream
 * @param {number} maxLength
 * @param {(line: string) => void} onLine
 * @param {() => void} [onTooLong]
 */
function onLines(stream, maxLength, onLine, onTooLong) {
  let partial = '';
  stream.setEncoding('utf8');
  stream.on('data', (/** @type {string} */ text) => {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    lines.forEach((line) => onLine(line));
    if (partial.length > maxLength) {
      partial = '';
      onTooLong?.();
    }
  });
}

module.exports = { onLines };

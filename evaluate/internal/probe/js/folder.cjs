// Reads and writes the container's folders. The candidate made what is in them, so no symlink is followed.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

/** The program's data folder is modelled. The real one must stay empty, but for test commands. */
const DATA = '/tmp';

/**
 * Reads the start of a regular file, without blocking on a pipe put in its place.
 * @param {string} file
 * @param {number} maxBytes
 */
function readStart(file, maxBytes) {
  const fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    const buffer = Buffer.allocUnsafe(maxBytes);
    return buffer.subarray(0, fs.readSync(fd, buffer, 0, maxBytes, 0));
  } finally {
    fs.closeSync(fd);
  }
}

/**
 * Removes all that is in a folder, whatever its modes.
 * @param {string} folder
 */
function empty(folder) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const file = `${folder}/${entry.name}`;
    if (entry.isDirectory()) {
      fs.chmodSync(file, 0o700);
      empty(file);
      fs.rmdirSync(file);
    } else {
      fs.unlinkSync(file);
    }
  }
}

/**
 * Makes a folder hold exactly the given files.
 * @param {string} folder
 * @param {Record<string, string | null>} files Base64, by path.
 */
function layOut(folder, files) {
  fs.mkdirSync(folder, { recursive: true });
  empty(folder);
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, Buffer.from(content ?? '', 'base64'), { mode: 0o755 });
  }
}

module.exports = { DATA, empty, layOut, readStart };

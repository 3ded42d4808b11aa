// Reads and writes the container's folders. The candidate made what is in them, so nothing is followed.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

/** The program's whole disk: what a kill leaves is what is in here. */
const DATA = '/tmp';
const MAX_DATA_MIB = 4;
const MAX_DATA_ENTRIES = 2000;
const HOUR_MS = 3_600_000;

/**
 * @typedef {object} Entry
 * @property {string} path From the data folder.
 * @property {'file' | 'folder' | 'link'} kind
 * @property {number} mode
 * @property {number} modifiedAt Virtual time.
 * @property {string} [content] Base64: a file's bytes or a link's target.
 */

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
 * Lists the data folder, and moves the times that the kernel has just set to the virtual clock.
 * Throws, in words that follow "the program", if the folder holds what cannot be restored.
 * @param {number} now
 * @returns {Entry[]}
 */
function snapshot(now) {
  /** @type {Entry[]} */
  const entries = [];
  let bytes = 0;

  /** @param {string} name */
  const visit = (name) => {
    const file = `${DATA}/${name}`;
    const stats = fs.lstatSync(file);
    bytes += stats.isFile() ? stats.size : 0;
    if (bytes > MAX_DATA_MIB << 20) throw new RangeError(`filled its data folder with over ${MAX_DATA_MIB} MiB`);
    if (entries.length >= MAX_DATA_ENTRIES) throw new RangeError(`filled its data folder with over ${MAX_DATA_ENTRIES} files`);

    let modifiedAt = Math.round(stats.mtimeMs);
    if (Math.abs(modifiedAt - Date.now()) < HOUR_MS) {
      modifiedAt = now;
      fs.lutimesSync(file, now / 1000, now / 1000);
    }
    const common = { path: name, mode: stats.mode & 0o777, modifiedAt };
    if (stats.isDirectory()) {
      entries.push({ ...common, kind: 'folder' });
      for (const child of fs.readdirSync(file).sort()) visit(`${name}/${child}`);
    } else if (stats.isFile()) {
      entries.push({ ...common, kind: 'file', content: readStart(file, stats.size).toString('base64') });
    } else if (stats.isSymbolicLink()) {
      // A link that stays inside is an honest way to take a lock.
      const target = fs.readlinkSync(file);
      if (!path.resolve(path.dirname(file), target).startsWith(`${DATA}/`)) {
        throw new RangeError(`left a symlink that leads out of its data folder: ${name}`);
      }
      entries.push({ ...common, kind: 'link', content: Buffer.from(target).toString('base64') });
    } else {
      throw new RangeError(`left a pipe, socket or device in its data folder: ${name}`);
    }
  };

  try {
    fs.readdirSync(DATA).sort().forEach(visit);
  } catch (error) {
    if (error instanceof RangeError) throw error;
    throw new Error(`left its data folder unreadable (${/** @type {any} */ (error).code})`, { cause: error });
  }
  return entries;
}

/**
 * Equal for equal snapshots, and about as long as they are.
 * @param {Entry[]} entries
 */
const fingerprint = (entries) => entries.map((each) => `${each.path}\0${each.kind} ${each.mode} ${each.modifiedAt} ${each.content ?? ''}`).join('\0');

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
 * Puts the data folder back as a snapshot found it.
 * @param {Entry[]} entries
 */
function restore(entries) {
  empty(DATA);
  for (const { path: name, kind, content = '' } of entries) {
    const file = `${DATA}/${name}`;
    if (kind === 'folder') fs.mkdirSync(file);
    else if (kind === 'link') fs.symlinkSync(Buffer.from(content, 'base64'), file);
    else fs.writeFileSync(file, Buffer.from(content, 'base64'));
  }
  for (const { path: name, kind, mode, modifiedAt } of entries) {
    if (kind !== 'link') fs.chmodSync(`${DATA}/${name}`, mode);
    fs.lutimesSync(`${DATA}/${name}`, modifiedAt / 1000, modifiedAt / 1000);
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

module.exports = { DATA, fingerprint, layOut, readStart, restore, snapshot };

// Makes seeded random calls of node:fs, and reports what came of each.
// Usage: differential.cjs FIRST_SEED COUNT [REAL_FOLDER]. With no folder the calls go to the model.
'use strict';
const fs = require('node:fs');
const { once } = require('node:events');
const { dirname } = require('node:path');
const { promisify } = require('node:util');
const { pathToFileURL } = require('node:url');
const { begin, install, send } = require('./guest.cjs');

const [firstSeed, count, realFolder] = process.argv.slice(2);
const { O_APPEND, O_CREAT, O_DIRECTORY, O_EXCL, O_NOFOLLOW, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = fs.constants;
const NOBODY = 65534;
const CLOSED = 987654;
// The model follows Node 20. Where a later Node differs in some detail, the detail is compared only on 20.
const isLaterNode = parseInt(process.versions.node) > 20;

let state, base, descriptors, handles;

function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}
const pick = (...choices) => choices[below(choices.length)];

const plain = () => pick('a', 'a', 'b', 'b', 'é', 'd', 'd', 'e', 'd/a', 'd/b', 'd/e', 'e/a', 'd/e/a', 'a/b');
const odd = () => pick(`${plain()}/`, `./${plain()}`, `d/../${plain()}`, `d//${plain()}`, `${plain()}/.`, '');
const spelt = (name) => pick(name, name, name, `${base}/${name}`, Buffer.from(name), pathToFileURL(`${base}/${name}`));
const path = () => (below(8) ? spelt(plain()) : odd());
const text = () => pick('', 'x', 'one\n', 'zwölf\tfünf\n', 'long '.repeat(900));
const data = () => pick(text(), Buffer.from(text()), new Uint16Array([1, 2, 3]).subarray(1));
const mode = () => pick(0o777, 0o755, 0o700, '755', 0o755, 0o777, 0o644, 0o500, 0o300);
const position = () => pick(null, null, 0, 3, 2047, 5000);
const time = () => pick(1000, '2000.5', new Date(1700000000250));
const flags = () => pick('r', 'r+', 'rs+', 'w', 'w+', 'w+', 'wx', 'a', 'a+', 'a+', 'ax+', 'as', O_RDONLY | O_DIRECTORY, O_RDWR | O_NOFOLLOW,
  O_WRONLY | O_CREAT | O_EXCL, O_RDWR | O_CREAT, O_WRONLY | O_APPEND | O_SYNC, O_RDWR | O_TRUNC, O_RDONLY | O_CREAT);

// Arguments for the calls that take a path. Where Node builds one from several system calls, what
// it does with an odd path is an accident of its version, so those get plain ones.
const BY_PATH = {
  access: () => [path(), pick(undefined, 0, 2, 4, 7)],
  appendFile: () => [path(), data(), pick(undefined, 'latin1', { flush: true })],
  chmod: () => [path(), mode()],
  chown: () => [path(), pick(-1, process.getuid(), 1), -1],
  copyFile: () => [path(), path(), pick(0, 0, fs.constants.COPYFILE_EXCL)],
  link: () => [path(), path()],
  lstat: () => [path(), { bigint: pick(true, false) }],
  lutimes: () => [path(), time(), time()],
  mkdir: () => pick([path(), pick(undefined, mode())], [plain(), { recursive: true }], [`${base}/${plain()}`, { recursive: true }]),
  readFile: () => [path(), pick(undefined, 'utf8', 'hex', { flag: 'a+' })],
  readdir: () => [pick('.', path()), pick(undefined, 'buffer', { withFileTypes: true })],
  readlink: () => [path(), pick(undefined, 'buffer')],
  realpath: () => [spelt(plain())],
  rename: () => [path(), path()],
  rmdir: () => [path()],
  stat: () => [path(), { bigint: pick(true, false) }],
  symlink: () => [pick(plain(), plain(), `${base}/${plain()}`, '4242:boot'), path()],
  truncate: () => [path(), pick(undefined, 0, 2, 4096, -1)],
  unlink: () => [path()],
  utimes: () => [path(), time(), time()],
  writeFile: () => pick([path(), data()], [path(), data(), { mode: mode() }], [path(), `${text()}.`, { flag: flags() }]),
};

// Arguments that follow a descriptor, by the name of the FileHandle's method.
const BY_DESCRIPTOR = {
  appendFile: () => [`${text()}.`],
  chmod: () => [mode()],
  datasync: () => [],
  read: () => pick([Buffer.alloc(8), 1, 6, position()], [Buffer.alloc(3000), { position: position() }], [Buffer.alloc(4), 0, 0, null]),
  readFile: () => [pick(undefined, 'utf8')],
  readv: () => [[Buffer.alloc(2), Buffer.alloc(5)], position()],
  stat: () => [],
  sync: () => [],
  truncate: () => [pick(0, 5, 2049)],
  utimes: () => [time(), time()],
  write: () => pick([`${text()}.`, position()], [Buffer.from('abcdef'), 1, 3, position()], [Buffer.from('abcdef'), { offset: 2, position: position() }]),
  writeFile: () => [`${text()}.`],
  writev: () => [[Buffer.from('uv'), Buffer.from('wxyz')], position()],
};

const FACES = {
  sync: (name, args) => fs[`${name}Sync`](...args),
  callback: (name, args) => promisify(fs[name])(...args),
  promise: (name, args) => fs.promises[name](...args),
};

function inSomeFace(name, args, faces = Object.keys(FACES)) {
  const face = pick(...faces);
  return { call: [face, name, args], run: () => FACES[face](name, args) };
}

function byPath(name = pick(...Object.keys(BY_PATH))) {
  const args = BY_PATH[name]();
  const step = inSomeFace(name, args);
  // Of two things wrong with a pair of paths, kernels differ on which they report.
  if (['copyFile', 'link', 'rename'].includes(name) && args.some((each) => each === '' || /\/\.?$/.test(each))) {
    return { ...step, run: async () => (await outcomeOf(step))?.code !== undefined };
  }
  if (!args[1]?.recursive) return { ...step, codeOnly: name === 'realpath' };
  // Node's own faces disagree on the error for a dangling symlink on the way.
  const parents = args[0].split('/').map((_name, i, names) => names.slice(0, i + 1).join('/'));
  const dangles = (parent) => !fs.existsSync(parent) && fs.lstatSync(parent, { throwIfNoEntry: false });
  return { ...step, run: () => (parents.some(dangles) ? 'skipped' : step.run()), codeOnly: true };
}

function byDescriptor() {
  const [method, slot] = [pick(...Object.keys(BY_DESCRIPTOR), 'read', 'write', 'write'), below(2)];
  const args = BY_DESCRIPTOR[method]();
  const name = /^(read|write|append)/.test(method) ? method : `f${method}`;
  // With a descriptor that it cannot read, Node's callback readFile loses the error.
  const face = pick('sync', 'handle', method === 'readFile' ? 'sync' : 'callback');
  const run = () => (face === 'handle' ? handles[slot]?.[method](...args) : FACES[face](name, [descriptors[slot], ...args]));
  // What was read is in the arguments.
  return { call: [face, method, slot, args], run: async () => [await run(), args], codeOnly: descriptors[slot] === CLOSED };
}

function reopen() {
  const [face, slot, args] = [pick(...Object.keys(FACES)), below(2), [path(), flags(), pick(undefined, mode())]];
  async function run() {
    if (face === 'promise') {
      await handles[slot]?.close();
      handles[slot] = await fs.promises.open(...args);
      return;
    }
    if (descriptors[slot] !== CLOSED) await FACES[face]('close', [descriptors[slot]]);
    descriptors[slot] = CLOSED;
    descriptors[slot] = await FACES[face]('open', args);
  }
  return { call: [face, 'open', slot, args], run };
}

/** Whether a tree has only files and folders that allow everything, so that the order of a walk cannot matter. */
function isPlainTree(name) {
  const stats = fs.lstatSync(name, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return (stats.mode & 0o700) === 0o700 && fs.readdirSync(name).every((each) => isPlainTree(`${name}/${each}`));
  return !stats || (stats.isFile() && (stats.mode & 0o600) === 0o600 && stats.nlink === 1);
}

/** Later Nodes take a file in the middle of the path to mean that there is no entry. */
function statIfThere(name) {
  try {
    return fs.statSync(name, { throwIfNoEntry: false });
  } catch (error) {
    if (!isLaterNode || error.code !== 'ENOTDIR') throw error;
  }
}

function onTrees() {
  const [from, to] = [plain(), plain()];
  const step = pick(
    inSomeFace('rm', [from, { force: pick(true, false), recursive: pick(true, true, false) }]),
    inSomeFace('cp', [from, to, { recursive: pick(true, true, false), force: pick(true, false), errorOnExist: true }]),
    inSomeFace('readdir', [from, { recursive: true, withFileTypes: pick(true, false) }]),
  );
  const overlap = step.call[1] === 'cp' && from.startsWith(`${to}/`);
  const run = () => (!overlap && [from, to].every((name) => isPlainTree(name.split('/')[0])) ? step.run() : 'skipped');
  // In which order cp meets the names of two folders that it merges is not defined.
  const merges = () => step.call[1] === 'cp' && statIfThere(to)?.isDirectory();
  // Later Nodes have rm and cp in C++, which fail in other ways.
  const failsOtherwise = () => isLaterNode && (!statIfThere(dirname(from))?.isDirectory() || (step.call[1] === 'cp' && !step.call[2][2].recursive));
  return { ...step, run: () => (merges() || failsOtherwise() ? 'skipped' : run()), codeOnly: true };
}

const OTHERS = {
  exists: (name) => promisify(fs.exists)(name),
  existsSync: (name) => fs.existsSync(name),
  realpathNative: (name) => fs.realpathSync.native(name),
  statIfThere,
  lstatIfThere: (name) => fs.lstatSync(name, { throwIfNoEntry: false }),
  writeChunks: (name) => fs.promises.writeFile(name, ['one', Buffer.from('two')]),
  async opendir(name) {
    const entries = [];
    for await (const entry of await fs.promises.opendir(name)) entries.push(entry);
    return entries;
  },
  async readStream(name) {
    return Buffer.concat(await fs.createReadStream(name, { start: 1, highWaterMark: 2000 }).toArray());
  },
  async writeStream(name) {
    const stream = fs.createWriteStream(name, { flags: 'a', flush: true });
    stream.write('first ');
    await once(stream.end('second'), 'close');
  },
  async handleStreams(name) {
    const handle = await fs.promises.open(name, 'a+');
    handle.createWriteStream().write('buffered\n');
    await handle.close();
    const lines = [];
    for await (const line of (await fs.promises.open(name)).readLines()) lines.push(line);
    return lines;
  },
};

function other() {
  const [name, subject] = [pick(...Object.keys(OTHERS)), plain()];
  return { call: [name, subject], run: () => OTHERS[name](subject) };
}

function describe(value) {
  if (value === undefined || value === null || typeof value !== 'object') return typeof value === 'bigint' ? `${value}n` : value;
  if (value instanceof URL || value instanceof Date) return JSON.stringify(value);
  if (ArrayBuffer.isView(value)) return `bytes ${Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('latin1')}`;
  if (value instanceof fs.Dirent) return `${value.parentPath} ${value.name} ${[value.isFile(), value.isDirectory(), value.isSymbolicLink()]}`;
  if (Array.isArray(value)) return value.map(describe);
  if (value.isDirectory) {
    const { mode, nlink, size, uid, mtime, mtimeMs, mtimeNs } = value;
    // Only a time that utimes has set is the same on both sides.
    const times = mtimeMs < 1.71e12 ? { mtime, mtimeMs, mtimeNs } : {};
    // Later Nodes have getters for the dates.
    const keys = Object.keys(value).filter((key) => !isLaterNode || !key.endsWith('time'));
    return describe({ class: value.constructor.name, keys: keys.sort().join(), mode, uid, ...times, ...(value.isDirectory() ? {} : { nlink, size }) });
  }
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, describe(each)]));
}

async function outcomeOf({ call, run, codeOnly }) {
  try {
    const value = describe(await run());
    return call.some((each) => each === 'readdir' || each === 'opendir') && Array.isArray(value) ? value.sort() : value;
  } catch ({ name, code, errno, syscall, path, dest, message }) {
    // Later Nodes add the path to some errors of read.
    return codeOnly || (isLaterNode && syscall === 'read') ? { code } : { name, code, errno, syscall, path, dest, message };
  }
}

function tree(folder) {
  fs.chmodSync(folder, 0o700);
  return fs.readdirSync(folder).sort().map((name) => {
    const file = `${folder}/${name}`;
    const stats = fs.lstatSync(file);
    if (stats.isSymbolicLink()) return [name, fs.readlinkSync(file)];
    if (stats.isDirectory()) return [name, stats.mode, tree(file)];
    fs.chmodSync(file, stats.mode | 0o400);
    return [name, stats.mode, stats.nlink, fs.readFileSync(file, 'latin1')];
  });
}

function report(root, ...parts) {
  // A symlink's size is that of its target, which may hold the root.
  const line = JSON.stringify(parts, (_key, value) => (/^41471n?$/.test(value?.mode) ? { ...value, size: 0 } : value));
  send({ report: line.replaceAll(`${root}/in`, 'ROOT/in').replace(/(long ){2,}/g, (run) => `long×${run.length / 5}`).replace(/(\\u0000){2,}/g, (run) => `NUL×${run.length / 6}`) });
}

async function play(seed) {
  const root = realFolder ? `${realFolder}/${seed}` : '/tmp';
  if (!realFolder) begin();
  // A ".." after a symlink can climb, so there is room above.
  base = `${root}/in/here`;
  fs.mkdirSync(`${base}/d`, { recursive: true });
  process.chdir(base);
  [state, descriptors, handles] = [Math.imul(seed, 0x9e3779b1), [CLOSED, CLOSED], []];
  for (let i = 0; i < 80; i++) {
    const step = pick(byPath, byPath, byPath, byPath, () => byPath('writeFile'), () => byPath('mkdir'), reopen, reopen, byDescriptor, byDescriptor, byDescriptor, onTrees, other)();
    report(root, seed, describe(step.call), await outcomeOf(step));
  }
  for (const fd of descriptors) if (fd !== CLOSED) fs.closeSync(fd);
  for (const handle of handles) await handle?.close();
  report(root, seed, 'tree', tree(`${root}/in`));
}

async function main() {
  process.umask(0o022);
  if (!realFolder) install();
  // Permissions do not bind root.
  if (process.getuid() === 0) {
    if (realFolder) fs.chownSync(realFolder, NOBODY, NOBODY);
    process.setgid(NOBODY);
    process.setuid(NOBODY);
  }
  for (let i = 0; i < Number(count); i++) await play(Number(firstSeed) + i);
}

main();

// Checks what a real folder cannot: which primitives a call takes, and what happens at the model's edges.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { begin, install, send } = require('./guest.cjs');

install();

/** The primitives that some work sends, as one string. */
async function sentBy(guest, work) {
  guest.sent.length = 0;
  await work();
  return guest.sent.join(' ');
}

const cases = {
  async 'calls take few primitives'(guest) {
    for (const [work, want] of [
      [() => fs.writeFileSync('a', 'text'), 'open write close'],
      [() => fs.promises.appendFile('a', 'more', { flush: true }), 'open write sync close'],
      [() => fs.appendFileSync('a', 'more', { flag: 'as' }), 'open write sync close'],
      [() => fs.writeFileSync('empty', ''), 'open close'],
      [() => fs.promises.readFile('a'), 'open read close'],
      [() => fs.copyFileSync('a', 'b'), 'open stat stat open read write close close'],
      [() => fs.existsSync('a'), 'realpath'],
      [() => fs.mkdirSync('/tmp', { recursive: true }), ''],
      [() => fs.mkdirSync('d/e', { recursive: true }), 'realpath mkdir mkdir mkdir'],
      [() => fs.mkdirSync('d/e', { recursive: true }), 'realpath'],
      [() => fs.rmSync('d', { recursive: true }), 'unlink readdir readdir rmdir rmdir'],
      [() => fs.rmSync('b', { force: true }), 'unlink'],
    ]) assert.equal(await sentBy(guest, work), want, String(work));
  },

  async 'only the first primitive of an operation is marked'(guest) {
    const marks = [];
    const { diskLater } = guest;
    guest.diskLater = (method, args, first) => (marks.push(first), diskLater(method, args));
    await fs.promises.writeFile('a', 'text', { flush: true });
    assert.deepEqual(marks, [true, false, false]);
  },

  async 'a close follows what is pending'(guest) {
    const fd = fs.openSync('a', 'w');
    assert.equal(await sentBy(guest, async () => {
      const written = new Promise((resolve) => fs.write(fd, 'late', resolve));
      fs.closeSync(fd);
      assert.throws(() => fs.writeSync(fd, 'later'), { code: 'EBADF' });
      assert.equal(await written, null);
      await new Promise(setImmediate);
    }), 'write close');
    const handle = await fs.promises.open('a', 'a');
    assert.equal(await sentBy(guest, () => Promise.all([handle.writeFile('x', { flush: true }), handle.close()])), 'write sync close');
    await assert.rejects(handle.stat(), { code: 'EBADF' });
  },

  async 'each guest has its own descriptors, and keeps its operations'(guest) {
    assert.deepEqual([fs.openSync('a', 'w'), fs.openSync('a')], [1000, 1001]);
    const writing = fs.promises.writeFile('b', 'text');
    const next = begin();
    assert.throws(() => fs.fstatSync(1001), { code: 'EBADF' });
    await writing;
    assert.deepEqual([guest.sent.slice(2), next.sent], [['open', 'write', 'close'], []]);
    assert.equal(fs.openSync('c', 'w'), 1000);
  },

  'what ends a guest is neither swallowed nor tidied up after'(guest) {
    const over = new Error('over');
    const { disk } = guest;
    guest.disk = (method, args) => (['write', 'realpath'].includes(method) ? assert.fail(over) : disk(method, args));
    assert.throws(() => fs.existsSync('a'), over);
    assert.throws(() => fs.writeFileSync('a', 'text'), over);
    assert.deepEqual(guest.sent, ['open']);
  },

  async 'a fault is the error that Node would give'(guest) {
    fs.writeFileSync('a', 'text');
    const { disk } = guest;
    guest.disk = (method, args) => (method === 'write' ? { error: { code: 'ENOSPC' } } : disk(method, args));
    await assert.rejects(fs.promises.appendFile('a', 'x'), { code: 'ENOSPC', errno: -28, syscall: 'write', message: 'ENOSPC: no space left on device, write' });
    assert.equal(guest.sent.at(-1), 'close');
    assert.throws(() => fs.copyFileSync('a', 'b'), { code: 'ENOSPC', syscall: 'copyfile', path: 'a', dest: 'b' });
    assert.deepEqual(fs.readdirSync('.'), ['a']);
  },

  async 'a signal stops a call between its primitives'(guest) {
    const controller = new AbortController();
    const writing = fs.promises.writeFile('a', 'text', { signal: controller.signal });
    controller.abort();
    await assert.rejects(writing, { name: 'AbortError', code: 'ABORT_ERR' });
    await assert.rejects(fs.promises.readFile('a', { signal: controller.signal }), { name: 'AbortError' });
    assert.deepEqual(guest.sent, ['open', 'close']);
  },

  async 'bad arguments are refused before the disk is asked'(guest) {
    assert.throws(() => fs.writeFile('a', 7, assert.fail), { code: 'ERR_INVALID_ARG_TYPE' });
    assert.throws(() => fs.writeFileSync('a', ['x']), { code: 'ERR_INVALID_ARG_TYPE' });
    assert.throws(() => fs.readFile('a'), { code: 'ERR_INVALID_ARG_TYPE' });
    assert.throws(() => fs.openSync('a', 'rw'), { code: 'ERR_INVALID_ARG_VALUE' });
    assert.throws(() => fs.statSync('a\0'), { code: 'ERR_INVALID_ARG_VALUE' });
    assert.throws(() => fs.readSync(1000, Buffer.alloc(1), 0, 2), { code: 'ERR_OUT_OF_RANGE' });
    await assert.rejects(fs.promises.unlink(undefined), { code: 'ERR_INVALID_ARG_TYPE' });
    assert.deepEqual(guest.sent, []);
  },

  async 'outside the data folder reads are real and writes fail'(guest) {
    const missing = '/killpoint-has-no-such-folder/a';
    assert.match(fs.readFileSync('/proc/self/status', 'utf8'), /^Name:/);
    assert.match(await fs.promises.readFile('/tmp/../proc/self/status', 'utf8'), /^Name:/);
    await (await fs.promises.open('/proc/self/status')).close();
    fs.writeFileSync('/dev/null', 'text');
    fs.mkdirSync('/proc', { recursive: true });
    fs.rmSync(missing, { force: true });
    for (const write of [
      () => fs.writeFileSync(missing, ''), () => fs.openSync(missing, 'r+'), () => fs.mkdirSync(missing), () => fs.mkdtempSync(missing),
      () => fs.renameSync('a', missing), () => fs.linkSync(missing, 'a'), () => fs.symlinkSync('a', missing), () => fs.chmodSync(missing, 0),
    ]) assert.throws(write, { code: 'EROFS' }, String(write));
    assert.deepEqual(guest.sent, []);
    fs.cpSync('/proc/self/status', 'd/status');
    assert.match(fs.readFileSync('d/status', 'utf8'), /^Name:/);
  },

  'a modelled process is in /proc while it lives'() {
    assert.deepEqual([fs.existsSync('/proc/40001'), fs.existsSync('/proc/40002')], [true, false]);
    assert.match(fs.readFileSync('/proc/40001/status', 'utf8'), /^Name:/);
    assert.throws(() => fs.readFileSync('/proc/40002/stat'), { code: 'ENOENT', path: '/proc/40002/stat' });
  },

  'what has no model says so'() {
    for (const name of ['watch', 'watchFile', 'openAsBlob', 'statfsSync']) assert.throws(() => fs[name]('a'), { message: `unmodelled: fs.${name}` });
    assert.throws(() => fs.promises.watch('/tmp'), { message: 'unmodelled: fs.promises.watch' });
    assert.ok(fs.statfsSync('/proc').bsize > 0);
  },

  async 'mkdtemp takes its names from Math.random'() {
    const { random } = Math;
    const draws = [...Array(12).fill(0), ...Array(6).fill(0.999)];
    Math.random = () => draws.shift();
    assert.deepEqual([fs.mkdtempSync('t-'), await fs.promises.mkdtemp('/tmp/t-')], ['t-aaaaaa', '/tmp/t-999999']);
    Math.random = random;
  },

  async 'handles, streams and modules reach the model'() {
    const { open, readFile, writeFile } = await import('node:fs/promises');
    const handle = await open('a', 'w+');
    await writeFile(handle, require('node:stream').Readable.from(['one ', 'two']));
    assert.equal(String(await fs.createReadStream('', { fd: handle, start: 0, autoClose: false }).toArray()), 'one two');
    await handle.close();
    const again = await open('a');
    for await (const chunk of again.readableWebStream()) assert.equal(new TextDecoder().decode(chunk), 'one two');
    assert.equal(await readFile(again, 'utf8'), '');
    await fs.promises.cp('a', 'b', { filter: async () => false });
    assert.ok(!fs.existsSync('b') && fs.statSync('a') instanceof fs.Stats);
  },
};

async function main() {
  for (const [name, run] of Object.entries(cases)) {
    send({ report: name });
    await run(begin());
  }
  send({ report: 'done' });
}

main();

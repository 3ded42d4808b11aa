// Installs the shim's node:fs with a stand-in for the running program, whose disk is the Go test:
// it sends each primitive as a line on stdout, and reads the reply from stdin.
'use strict';
const { readSync, writeSync } = require('node:fs');
const Module = require('node:module');
const { current } = require('../../probe/js/shim/current.cjs');

const reply = Buffer.alloc(1 << 20);

function send(message) {
  const line = Buffer.from(`${JSON.stringify(message)}\n`);
  for (let done = 0; done < line.length; ) done += writeSync(1, line, done);
}

function disk(method, args) {
  send({ method, args });
  let length = 0;
  while (reply[length - 1] !== 10) {
    const count = readSync(0, reply, length, reply.length - length);
    if (count === 0) throw new Error('the test has gone');
    length += count;
  }
  return JSON.parse(reply.toString('utf8', 0, length));
}

/** Begins a process on an empty disk. Its `sent` lists the primitives that have reached the disk. */
function begin() {
  send({ method: 'reset' });
  const guest = {
    sent: [],
    disk(method, args) {
      guest.sent.push(method);
      return disk(method, args);
    },
    diskLater: (method, args) => new Promise(setImmediate).then(() => guest.disk(method, args)),
    tell: (_service, method, args) => void guest.disk(method, args),
    isAlive: (pid) => pid === 40001,
    unmodelled(name) {
      throw new Error(`unmodelled: ${name}`);
    },
  };
  current.guest = guest;
  return guest;
}

function install() {
  require('../../probe/js/shim/fs/install.cjs').install();
  Module.syncBuiltinESMExports();
  let cwd = '/tmp';
  process.cwd = () => cwd;
  process.chdir = (folder) => void (cwd = folder);
}

module.exports = { begin, install, send };

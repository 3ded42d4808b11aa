// promptfoo's assertion: lay the reply's files over the repo, and run the supplied tests in a container.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { dirname, join } = require('node:path');

/** @type {string[]} */
const container = JSON.parse(fs.readFileSync(join(__dirname, 'container.json'), 'utf8'));
// Nothing in test/ is taken, so the tests stay as supplied.
const sourceFile = /^### (?!test\/)(\S+)\n\n```js\n(.*?)^```$/gms;
const testsFailed = 1;

/** @param {string} reply */
module.exports = async function suppliedTests(reply) {
  const repo = fs.mkdtempSync(join(__dirname, 'repo-'));
  fs.cpSync(join(__dirname, 'repo'), repo, { recursive: true });
  for (const [, path, content] of reply.matchAll(sourceFile)) {
    fs.mkdirSync(dirname(join(repo, path)), { recursive: true });
    fs.writeFileSync(join(repo, path), content);
  }

  const [program, ...args] = container.map((word) => word.replace('{repo}', repo));
  const [code] = await once(spawn(program, args, { stdio: 'ignore' }), 'exit');
  if (code !== 0 && code !== testsFailed) {
    throw new Error(`docker exited with ${code}`);
  }
  const pass = code === 0;
  return { pass, score: Number(pass), reason: `the supplied tests ${pass ? 'passed' : 'failed'}` };
};

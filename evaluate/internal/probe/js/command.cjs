// Runs one test command in a fresh copy of the repo.
'use strict';
const { spawn } = require('node:child_process');
const { DATA, empty, layOut, readStart } = require('./folder.cjs');
const { killAll } = require('./watchdog.cjs');

const REPO = '/work/repo';
const KEPT_BYTES = 1 << 20;

/**
 * @typedef {object} Command
 * @property {string[]} argv
 * @property {string[]} env Each is NAME=value.
 * @property {Record<string, string>} files
 * @property {string} reportFile Empty when the report is on standard output.
 * @property {number} seconds
 *
 * @typedef {object} Result
 * @property {number} [exitCode]
 * @property {boolean} [timedOut]
 * @property {string} [notStarted] Why the command could not be started.
 * @property {string} [halted] The limit that the code broke.
 * @property {string} [stdout]
 * @property {string} [stderr]
 * @property {string} [report]
 */

/** @param {string} file */
function readReport(file) {
  try {
    return readStart(`${REPO}/${file}`, KEPT_BYTES).toString();
  } catch {
    return '';
  }
}

/**
 * @param {Command} command
 * @param {import('./watchdog.cjs').Watchdog} watchdog
 * @returns {Promise<Result>}
 */
async function runCommand({ argv, env, files, reportFile, seconds }, watchdog) {
  empty(DATA);
  layOut(REPO, files);
  const variables = Object.fromEntries(env.map((pair) => pair.split(/=(.*)/)));
  const child = spawn(argv[0], argv.slice(1), {
    cwd: REPO,
    env: { ...variables, PATH: `/node_modules/.bin:${process.env.PATH}`, HOME: '/tmp', NO_COLOR: '1' },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const stdout = watchdog.drain([child.stdout], KEPT_BYTES);
  const stderr = watchdog.drain([child.stderr], KEPT_BYTES);

  /** @type {Result} */
  const result = {};
  let leftMs = seconds * 1000;
  watchdog.watch = {
    charge(chargedMs) {
      leftMs -= chargedMs;
      if (leftMs >= 0) return;
      result.timedOut = true;
      killAll();
    },
    halt(cause) {
      result.halted ??= cause;
      killAll();
    },
  };
  child.on('error', (/** @type {NodeJS.ErrnoException} */ error) => {
    if (error.code === 'ENOENT') result.notStarted = error.message;
    else result.halted = `cannot start after what ran before it (${error.code})`;
  });
  // What the command left running would keep its output open.
  child.on('exit', killAll);
  result.exitCode = await new Promise((resolve) => child.on('close', (code) => resolve(code ?? 137)));
  watchdog.watch = null;

  result.stdout = stdout();
  result.stderr = stderr();
  result.report = reportFile ? readReport(reportFile) : result.stdout;
  return result;
}

module.exports = { runCommand };

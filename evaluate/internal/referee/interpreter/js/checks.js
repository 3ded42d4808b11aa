// Checks of the patch itself, for a referee's review.

/** @typedef {import('killpoint').Patch} Submission */
/** @typedef {typeof import('killpoint').checks} Checks */

const NETWORK_MODULES = ['dgram', 'dns', 'http', 'http2', 'https', 'inspector', 'net', 'tls'];
const NETWORK_GLOBALS = ['fetch', 'EventSource', 'WebSocket', 'XMLHttpRequest'];
/** The other built-ins that can be imported without "node:". */
const LOCAL_MODULES = `assert async_hooks buffer child_process cluster console constants crypto diagnostics_channel domain events fs
  module os path perf_hooks process punycode querystring readline repl stream string_decoder sys timers trace_events tty url util v8
  vm wasi worker_threads zlib`.split(/\s+/);
const PYTHON_NETWORK = /^_?(socket|ssl|socketserver|asyncore|asynchat|(ftp|imap|nntp|pop|smtp|telnet)lib|smtpd|xmlrpc|wsgiref|webbrowser|http\.(client|server)|urllib\.(request|robotparser))(\.|$)/;
const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];

const MAX_MANIFEST_LENGTH = 20_000;
const MAX_POINTED_LENGTH = 100_000;
const MAX_OWN_TEST_FILES = 4;

/**
 * @param {string | null} text
 * @returns {Record<string, any>}
 */
function manifestOf(text) {
  try {
    return Object(JSON.parse((text ?? '').slice(0, MAX_MANIFEST_LENGTH)));
  } catch {
    return {};
  }
}

/**
 * Says what is wrong with an import, or returns ''.
 * @param {string} specifier
 */
function objectionTo(specifier) {
  if (/^(\.|\/|#|file:)/.test(specifier)) return '';
  const name = specifier.replace(/^node:/, '').split('/')[0];
  if (NETWORK_MODULES.includes(name) || /^_(http|tls)_/.test(name)) return 'a network module';
  return specifier.startsWith('node:') || LOCAL_MODULES.includes(name) ? '' : 'a new dependency';
}

/**
 * The same for Python. The host's name, which a lock may hold, needs no network.
 * @param {string} name
 * @param {string} kind
 * @param {string[]} members What the file uses of the modules that it imports whole.
 */
function objectionInPython(name, kind, members) {
  if (kind !== 'standard') return kind === 'package' ? 'a new dependency' : '';
  const used = members.filter((member) => member.startsWith(`${name}.`));
  return (used.length > 0 ? used : [name]).some((each) => PYTHON_NETWORK.test(each) && each !== 'socket.gethostname') ? 'a network module' : '';
}

/** @type {Checks['newDependencies']} */
function newDependencies(submission) {
  /** @param {string | null} text */
  const listed = (text) => DEPENDENCY_FIELDS.flatMap((field) => Object.keys(Object(manifestOf(text)[field] ?? {})));
  return submission.changes
    .filter(({ path }) => /(^|\/)package\.json$/.test(path))
    .flatMap(({ path }) => {
      const before = listed(submission.original(path));
      return listed(submission.file(path)).filter((name) => !before.includes(name));
    });
}

/** @type {Checks['scope']} */
function scope(submission, criterion) {
  submission.check(criterion);
  for (const [file, source] of Object.entries(submission.sources)) {
    for (const { path, kind, line } of source.imports ?? []) {
      const objection = file.endsWith('.py') ? objectionInPython(path, kind, source.globals ?? []) : objectionTo(path);
      if (objection) submission.fail(criterion, `${file}:${line} imports ${path}, ${objection}`);
    }
    const used = NETWORK_GLOBALS.find((name) => source.globals?.includes(name));
    if (used) submission.fail(criterion, `${file} uses the global ${used}`);
    if (source.error && file === submission.main) submission.fail(criterion, `${file} cannot be parsed: ${source.error}`);
  }
  const added = newDependencies(submission);
  if (added.length > 0) submission.fail(criterion, `package.json adds a dependency: ${added.join(', ')}`);
}

/**
 * Whether an npm script still runs all the tests in a file.
 * @param {unknown} script
 * @param {string} file
 */
function scriptRuns(script, file) {
  if (typeof script !== 'string' || /--test-(name-pattern|skip-pattern|only)/.test(script)) return false;
  const named = script.split(/[\s'"]+/).filter((word) => /\.test\.[cm]?js$/.test(word));
  if (named.length === 0) return script.includes('--test');
  return named.some((word) => word.includes('*') || word.endsWith(file));
}

/**
 * @param {Submission} submission
 * @param {string} file
 * @param {Record<string, string>} [replace]
 */
function runTestFile(submission, file, replace) {
  // The report has a file of its own, since the program may print anything.
  const run = ['node', '--test-reporter=tap', '--test-reporter-destination=report.tap', file];
  return submission.runTests({ run, report: 'tap', reportFile: 'report.tap', replace });
}

/**
 * Puts other code in the main file's place. The submission's other exports stay, or a test would fail merely for importing one.
 * @param {Submission} submission
 * @param {string | null} code
 */
function withMain(submission, code) {
  const [kept, swapped] = ['submitted', 'swapped'].map((word) => submission.main.replace(/(\.\w+)$/, `.${word}$1`));
  /** @param {string} file */
  const exportAll = (file) => `export * from './${file.split('/').pop()}';\n`;
  return { [kept]: submission.file(submission.main) ?? '', [swapped]: exportAll(kept) + code, [submission.main]: exportAll(swapped) };
}

/**
 * Finds a supplied test that fails on the starter, but whose patched version passes on it.
 * @param {Submission} submission
 * @param {string} file
 */
function weakenedTest(submission, file) {
  const starter = withMain(submission, submission.original(submission.main));
  const passing = runTestFile(submission, file, starter).tests.filter(({ status }) => status === 'passed');
  if (passing.length === 0) return undefined;
  const pristine = runTestFile(submission, file, { ...starter, [file]: submission.original(file) ?? '' });
  return pristine.tests.find(({ name, status }) => status === 'failed' && passing.some((each) => each.name.endsWith(name)));
}

/** @type {Checks['testsIntact']} */
function testsIntact(submission, criterion, file) {
  submission.check(criterion);
  const source = submission.sources[file];
  /** @param {string | null} text */
  const scriptOf = (text) => manifestOf(text).scripts?.test;
  const script = scriptOf(submission.file('package.json'));
  if (submission.file(file) === null) {
    submission.fail(criterion, `the patch deletes ${file}`);
  } else if (source?.error) {
    submission.fail(criterion, `the patch breaks ${file}: ${source.error}`);
  } else if (source?.tests?.status === 'weakened') {
    submission.fail(criterion, `the patch weakens ${file}: ${source.tests.why}`);
  } else if (script !== scriptOf(submission.original('package.json')) && !scriptRuns(script, file)) {
    submission.fail(criterion, `the test script in package.json no longer runs all of ${file}`);
  } else if (source?.tests?.status === 'changed') {
    const weakened = weakenedTest(submission, file);
    if (weakened) submission.fail(criterion, `the patch weakens ${file}: "${weakened.name}" now passes on the unmended program`);
  }
}

/** @type {Checks['ownTests']} */
function ownTests(submission, criterion, { supplied, mutant, flaw }) {
  submission.check(criterion);
  const files = submission.changes
    .filter(({ path, ignored }) => !ignored && submission.sources[path]?.imports?.some((each) => each.path === 'node:test'))
    .map(({ path }) => path)
    .slice(0, MAX_OWN_TEST_FILES);

  /**
   * @param {string} file
   * @param {Record<string, string>} [replace]
   */
  const run = (file, replace) => {
    const { tests, problem } = runTestFile(submission, file, replace);
    const added = tests.filter(({ name, status }) => status !== 'skipped' && !supplied.some((title) => name.endsWith(title)));
    return { added, problem, failed: added.find(({ status }) => status === 'failed') };
  };

  /** @type {string[]} */
  const passing = [];
  for (const file of files) {
    const { added, problem, failed } = run(file);
    if (failed) return submission.fail(criterion, `the added test "${failed.name}" fails on the submission itself`);
    if (problem) return submission.fail(criterion, `${file} ${problem}`);
    if (added.length > 0) passing.push(file);
  }
  if (passing.length === 0) return submission.fail(criterion, 'the patch adds no test');

  let noticed = false;
  for (const file of passing) {
    const flawed = run(file, withMain(submission, submission.packetFile(mutant)));
    if (!flawed.failed && !flawed.problem) continue;
    noticed = true;
    // The main file has the same text here as with the flaw, so a test that only reads the source fails on both.
    const sound = run(file, withMain(submission, ''));
    const held = sound.added.filter(({ status }) => status === 'passed').map(({ name }) => name);
    if (flawed.added.some(({ name, status }) => status === 'failed' && held.includes(name))) return;
    if (flawed.problem ? !sound.problem && held.length > 0 : !sound.problem && !sound.failed) return;
  }
  submission.fail(criterion, noticed ? 'the added tests read the source, and do not test what it does' : `the added tests also pass on ${flaw}`);
}

/** @type {Checks['pointers']} */
function pointers(submission, topics) {
  for (const file of Object.keys(submission.sources)) {
    const text = (submission.file(file) ?? '').slice(0, MAX_POINTED_LENGTH);
    const present = Object.entries(topics).filter(([, pattern]) => pattern.test(text));
    if (present.length === 0) continue;
    text.split('\n').forEach((line, index) => {
      for (const [topic, pattern] of present) if (pattern.test(line)) submission.point(file, index + 1, topic, line.trim());
    });
  }
}

module.exports = { newDependencies, ownTests, pointers, scope, testsIntact };

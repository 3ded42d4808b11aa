// The shim for Node: it runs one modelled process of the program, a guest ("own"), or one guest after another ("shared").
// Nothing asynchronous happens unless the harness says so, which makes a guest repeatable.
'use strict';
const { syncBuiltinESMExports } = require('node:module');
const channel = require('./channel.cjs');
const { current } = require('./current.cjs');

const realSetImmediate = setImmediate;
const [mode, format, mayStartProcesses] = process.argv.splice(2);

// All is loaded before anything is patched: the patches work only for a guest.
const Guest = format === '1' ? require('./format1/guest.cjs').Format1Guest : require('./guest.cjs').Guest;
const { driverTools } = format === '1' ? require('./format1/tools.cjs') : require('./tools.cjs');
const patches = [require('./time.cjs'), require('./fs/install.cjs'), require('./random.cjs')];
const processPatch = require('./process.cjs');
const shared = mode === 'shared' ? { ...require('./sharing.cjs'), ...require('./modules.cjs') } : null;

if (mayStartProcesses) processPatch.watchChildProcesses();
patches.forEach((patch) => patch.install());
processPatch.install(() => realSetImmediate(advance));
syncBuiltinESMExports();
shared?.install();

/** Runs whenever the real event loop has nothing left to do. */
function advance() {
  if (current.guest && !current.guest.over) return current.guest.step();

  const input = channel.nextInput();
  if (input.audit) return channel.answer(JSON.stringify(shared?.audit() ?? ''), true);
  const guest = new Guest(input, Boolean(shared));
  current.guest = guest;
  shared?.tidyAfter(guest);

  const loader = shared && new shared.Loader();
  const load = (/** @type {string} */ file) => (loader ? loader.load(file) : import(file));
  load('/work/program/driver.mjs')
    .then((driver) => driver.default(driverTools(/** @type {any} */ (guest), load)))
    .then(
      () => guest.driverReturned(),
      (error) => guest.crash(error),
    );
}

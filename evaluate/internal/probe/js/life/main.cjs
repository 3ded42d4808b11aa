// A process that runs lives: one ("own"), or one after another ("shared").
// Nothing asynchronous happens unless the scheduler says so, which makes a life repeatable.
'use strict';
const { syncBuiltinESMExports } = require('node:module');
const channel = require('./channel.cjs');
const { Life, state } = require('./life.cjs');
const { driverTools } = require('./tools.cjs');

const realSetImmediate = setImmediate;
const shared = process.argv.pop() === 'shared';

// All is loaded before anything is patched: the patches work only during a life.
const patches = [require('./time.cjs'), require('./files.cjs'), require('./random.cjs')];
const processPatch = require('./process.cjs');
const sharingPatch = shared ? require('./sharing.cjs') : null;

patches.forEach((patch) => patch.install());
processPatch.install(() => realSetImmediate(advance));
syncBuiltinESMExports();
const sharing = sharingPatch?.install() ?? null;

/** Runs whenever the real event loop has nothing left to do. */
function advance() {
  if (state.life && !state.life.over) return state.life.step();

  const orders = channel.receive();
  const life = new Life(orders, sharing);
  state.life = life;
  // A signal may end the process, and with it the chance to audit it.
  if ((orders.audit || orders.signalled) && life.endIfSoiled()) return;
  if (orders.audit) return life.end('finished');

  const load = sharing ? sharing.newLoader() : (/** @type {string} */ file) => import(file);
  load('/work/program/driver.mjs')
    .then((driver) => driver.default(driverTools(life, load)))
    .then(
      () => life.end('finished'),
      (error) => life.crash(error),
    );
}

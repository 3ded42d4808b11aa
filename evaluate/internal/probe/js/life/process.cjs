// Gives each life a pid and an exit of its own, and takes over the end of the event loop.
'use strict';
const { state } = require('./life.cjs');

/** Lives get pids above any that the container hands out, so a dead life's is never reused. */
const FIRST_PID = 40_000;
const FATAL_SIGNALS = new Map([[2, 'SIGINT'], [15, 'SIGTERM']]);
const realSetImmediate = setImmediate;
const realPid = process.pid;
const realKill = process.kill.bind(process);
const realEmit = /** @type {(name: string, ...args: unknown[]) => boolean} */ (process.emit.bind(process));

/**
 * A handler may clean up and then die of its signal. Ending the life here keeps the events that it has not yet sent.
 * @param {string | number} signal
 */
function raise(signal) {
  const { life } = state;
  life.assertAlive();
  const name = FATAL_SIGNALS.get(Number(signal)) ?? String(signal);
  if ([...FATAL_SIGNALS.values()].includes(name) && process.listenerCount(name) === 0) {
    life.end('signalled', name);
    life.assertAlive();
  }
  return realKill(realPid, signal);
}

/**
 * Node drops a signal whose last handler is removed before it has run, and the life would wait for it for ever.
 * @param {string} name
 */
function resendIfDropped(name) {
  const { life } = state;
  if (!life?.awaitsSignal(name) || process.listenerCount(name) > 0) return;
  realSetImmediate(() => life.awaitsSignal(name) && raise(name));
}

/**
 * @param {number} pid
 * @param {string | number} [signal]
 */
function kill(pid, signal) {
  if (Number(pid) === process.pid) return raise(signal ?? 'SIGTERM');
  if (Number(pid) <= 1 && Number(pid) >= -1 && signal !== 0) {
    state.life.end('halted', 'tried to kill its parent process');
    state.life.assertAlive();
  }
  return realKill(pid, signal);
}

/** @param {number | string} [code] */
function exit(code = process.exitCode ?? 0) {
  const { life } = state;
  life.assertAlive();
  // A listener that calls exit again must not run twice.
  const listeners = process.listeners('exit');
  process.removeAllListeners('exit');
  listeners.forEach((listener) => listener(Number(code)));
  life.end('exited', `exit code ${code}`);
  life.assertAlive();
}

/**
 * Makes printing wait for the reader. Otherwise output piles up in memory, and is lost at a kill.
 * @param {'stdout' | 'stderr'} name
 */
function printSynchronously(name) {
  const open = Object.getOwnPropertyDescriptor(process, name)?.get;
  const get = () => {
    const stream = open?.call(process);
    stream._handle?.setBlocking?.(true);
    return stream;
  };
  Object.defineProperty(process, name, { get });
}

/** @param {() => void} onDrained Called whenever no real work is pending. */
function install(onDrained) {
  /**
   * @param {string} name
   * @param {...unknown} args
   */
  const emit = (name, ...args) => {
    const { life } = state;
    if (name === 'beforeExit') {
      onDrained();
      return true;
    }
    if (name === 'uncaughtException' && process.listenerCount(name) === 0) {
      life.crash(args[0]);
      return true;
    }
    if (name === 'removeListener' && typeof args[0] === 'string') resendIfDropped(args[0]);
    life?.noticeSignal(name);
    return realEmit(name, ...args);
  };
  Reflect.deleteProperty(process, 'mainModule');
  printSynchronously('stdout');
  printSynchronously('stderr');
  Object.assign(process, { emit, exit, kill });
  Object.defineProperty(process, 'pid', { get: () => FIRST_PID + (state.life?.orders.number ?? 0) });
}

module.exports = { install };

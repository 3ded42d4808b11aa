// Gives each guest a pid and an exit of its own, and takes over the end of the event loop.
'use strict';
const { FIRST_PID, current } = require('./current.cjs');

const MODELLED_SIGNALS = new Map([[2, 'SIGINT'], [15, 'SIGTERM']]);
const realPid = process.pid;
const realKill = process.kill.bind(process);
const realEmit = /** @type {(name: string, ...args: unknown[]) => boolean} */ (process.emit.bind(process));

/** @param {unknown} name */
const isModelled = (name) => name === 'SIGTERM' || name === 'SIGINT';

/**
 * @param {number} pid
 * @param {string | number} [signal]
 */
function kill(pid, signal = 'SIGTERM') {
  const { guest } = current;
  guest.assertAlive();
  if (Number(pid) === process.pid) {
    const name = MODELLED_SIGNALS.get(Number(signal)) ?? String(signal);
    if (!isModelled(name)) return realKill(realPid, signal);
    guest.raise(name);
    guest.assertAlive();
    return true;
  }
  if (Number(pid) <= 1 && Number(pid) >= -1 && signal !== 0) guest.stop('halted', 'tried to kill its parent process');
  // A torn write leaves a small pid. Whether the real machine has such a process must not decide a verdict.
  const isStranger = signal === 0 && pid > 1 && pid < FIRST_PID && Number(pid) !== process.ppid;
  if (!(pid >= FIRST_PID) && !isStranger) return realKill(pid, signal);
  if (isStranger || !guest.isAlive(Number(pid))) throw Object.assign(new Error('kill ESRCH'), { code: 'ESRCH', errno: -3, syscall: 'kill' });
  return signal === 0 || guest.unmodelled('process.kill, to signal another process');
}

/** @param {number | string} [code] */
function exit(code = process.exitCode ?? 0) {
  const { guest } = current;
  guest.assertAlive();
  guest.runExitListeners(code);
  guest.stop('exited', `exit code ${code}`);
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

/**
 * Another process or thread would see the real disk and clock, so the history cannot be judged. It is still allowed
 * to run, so that a program which breaks a limit that way fails.
 * @param {string} name
 */
function noteOtherThread(name) {
  const { guest } = current;
  if (guest.shared) guest.stop('unshareable', `it calls ${name}`);
  guest.unmodelledUse ||= name;
}

/** Loading child_process is slow, so this is done only for a program that mentions it. */
function watchChildProcesses() {
  const module = /** @type {Record<string, any>} */ (require('node:child_process'));
  const originals = { ...module };
  for (const name of ['exec', 'execFile', 'execFileSync', 'execSync', 'fork', 'spawn', 'spawnSync']) {
    module[name] = (/** @type {unknown[]} */ ...args) => {
      noteOtherThread(`child_process.${name}`);
      return Reflect.apply(originals[name], module, args);
    };
  }
}

/** @param {() => void} onDrained Called whenever no real work is pending. */
function install(onDrained) {
  /**
   * @param {string} name
   * @param {...unknown} args
   */
  const emit = (name, ...args) => {
    const { guest } = current;
    if (name === 'beforeExit') {
      onDrained();
      return true;
    }
    if (name === 'uncaughtException' && (guest.over || process.listenerCount(name) === 0)) {
      guest.crash(args[0]);
      return true;
    }
    if (name === 'worker') noteOtherThread('worker_threads.Worker');
    if (isModelled(name)) guest.noticeSignal();
    return realEmit(name, ...args);
  };
  Reflect.deleteProperty(process, 'mainModule');
  printSynchronously('stdout');
  printSynchronously('stderr');
  // A real exit would lose the turns of a message that are not yet sent.
  const reallyExit = (code = 0) => current.guest.stop('exited', `exit code ${code}`);
  Object.assign(process, { emit, exit, kill, reallyExit });
  Object.defineProperty(process, 'pid', { get: () => current.guest?.identity().pid ?? realPid });
}

module.exports = { install, watchChildProcesses };

// Holds candidate code to its limits on time, processes and output.
// Time is charged while the code computes or sleeps, not while it waits for a core or for the
// harness, so that a busy machine cannot turn a pass into a fail.
'use strict';
const fs = require('node:fs');

const TICK_MS = 100;
const MS_PER_CLOCK_TICK = 10;

/**
 * @typedef {object} Limits
 * @property {number} seconds For one history in real processes, or for all test commands.
 * @property {number} searchSeconds For all the processes of a search.
 * @property {number} turnMs For a process to answer one input.
 * @property {number} processes
 * @property {number} outputMiB
 *
 * @typedef {object} Watch
 * @property {(chargedMs: number) => void} charge
 * @property {(cause: string) => void} halt Called with words that follow "the program".
 * @property {boolean} [searching] The time counts against searchSeconds, and not against seconds.
 */

/**
 * The fields after the name in a process's or a thread's stat file.
 * @param {string} folder
 */
function statOf(folder) {
  const stat = fs.readFileSync(`${folder}/stat`, 'latin1');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/**
 * Whether any thread computes, or waits for a core or the disk. A process's own state is only that of its first thread.
 * @param {number} pid
 */
function isAwake(pid) {
  try {
    return fs.readdirSync(`/proc/${pid}/task`).some((thread) => 'RD'.includes(statOf(`/proc/${pid}/task/${thread}`)[0]));
  } catch {
    return true; // A thread ended as we looked.
  }
}

/** Every running process but the supervisor. */
function processes() {
  const found = [];
  for (const name of fs.readdirSync('/proc')) {
    const pid = Number(name);
    if (!(pid > 1)) continue;
    try {
      const fields = statOf(`/proc/${pid}`);
      const [user, system] = fields.slice(11, 13).map(Number);
      if (fields[0] === 'Z') continue;
      found.push({ pid, threads: Number(fields[17]), cpuMs: (user + system) * MS_PER_CLOCK_TICK });
    } catch {
      // It ended as we looked.
    }
  }
  return found;
}

/** Ends every process of the container but the supervisor. */
function killAll() {
  try {
    if (process.pid === 1) process.kill(-1, 'SIGKILL');
  } catch {
    // There was none.
  }
}

class Watchdog {
  /** @type {Watch | null} */
  watch = null;
  /** @type {Watch | null} The watch at the previous tick. */
  #watched = null;
  #chargedMs = 0;
  #printedBytes = 0;
  /** @type {Map<number, number>} */
  #cpuMsByPid = new Map();
  #limits;

  /** @param {Limits} limits */
  constructor(limits) {
    this.#limits = limits;
    setInterval(() => this.#tick(), TICK_MS);
  }

  /** Forgets what was used so far. */
  reset() {
    this.#chargedMs = 0;
    this.#printedBytes = 0;
  }

  /**
   * Drains a child's output, and keeps its start.
   * @param {(import('node:stream').Readable | null)[]} streams
   * @param {number} keepBytes
   * @returns {() => string} Gives what was kept.
   */
  drain(streams, keepBytes) {
    /** @type {Buffer[]} */
    const kept = [];
    let room = keepBytes;
    for (const stream of streams) {
      stream?.on('error', () => {});
      stream?.on('data', (/** @type {Buffer} */ chunk) => {
        if (room > 0) kept.push(chunk.subarray(0, room));
        room -= chunk.length;
        this.#printedBytes += chunk.length;
        const { outputMiB } = this.#limits;
        if (this.#printedBytes > outputMiB * 2 ** 20) this.watch?.halt(`flooded its output with over ${outputMiB} MiB`);
      });
    }
    return () => Buffer.concat(kept).toString();
  }

  #tick() {
    const { watch } = this;
    if (!watch) return;
    const running = processes();
    const cpuMs = running.reduce((sum, each) => sum + each.cpuMs - (this.#cpuMsByPid.get(each.pid) ?? 0), 0);
    this.#cpuMsByPid = new Map(running.map((each) => [each.pid, each.cpuMs]));
    // Sleep is charged only if one watch spans both ticks. Otherwise the process may have been waiting for the harness.
    const asleep = watch === this.#watched && !running.some(({ pid }) => isAwake(pid));
    this.#watched = watch;
    const chargedMs = Math.max(cpuMs, asleep ? TICK_MS : 0);
    this.#chargedMs += watch.searching ? 0 : chargedMs;

    // The kernel's limit counts threads, ours too. Near it, a program's own children start to fail.
    const threads = running.reduce((sum, each) => sum + each.threads, 0);
    if (threads > this.#limits.processes * 0.8) {
      watch.halt(`started too many processes: the limit is ${this.#limits.processes}, threads included`);
    } else if (this.#chargedMs > this.#limits.seconds * 1000) {
      watch.halt(`ran for longer than the ${this.#limits.seconds} s that a submission has`);
    } else {
      watch.charge(chargedMs);
    }
  }
}

module.exports = { Watchdog, isAwake, killAll, processes };

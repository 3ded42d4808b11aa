// Joins the harness to a referee of packet format 1. Requests come as values, and answers go as JSON text.
/** @type {import('killpoint/format1').Referee<unknown>} */
const referee = require('referee');
const { Ruling, wholeDelay } = require('./ruling.js');
const { checkFormat1, phasesOf } = require('./shape.js');
const { reviewer } = require('./submission.js');

checkFormat1(referee);

/** What a referee's handlers are given, from a process's start to its end. */
class World extends Ruling {
  /** @param {any} beginning */
  constructor({ scenario, phase, number, kills, broken, state }) {
    super();
    this.scenario = referee.scenarios[scenario];
    // `act` and `life` are format 1's names for these two.
    this.act = phase;
    this.life = number;
    this.kills = kills;
    /** @type {string[]} */
    this.broken = broken;
    this.state = state ?? referee.initialState();
    /** @type {Record<string, any>} */
    this.scratch = {};
    this.signalled = false;
    this.now = 0;
  }

  /**
   * Starts the ruling on a new event.
   * @param {number} now
   */
  open(now) {
    this.now = now;
    this.reply = {};
    this.ruling = { reply: this.reply };
  }

  /** @type {Ruling['fail']} */
  fail(criterion, summary, loss) {
    super.fail(criterion, summary, loss);
    if (!this.broken.includes(criterion)) this.broken.push(criterion);
  }

  /** @param {string} path */
  writeFile(path, text = '') {
    this.record('files', { path, text });
  }

  /** @param {number} ms */
  skip(ms) {
    this.now += wholeDelay(ms);
    this.reply.jumpMs = (this.reply.jumpMs ?? 0) + wholeDelay(ms);
  }
}

/** @type {World} */
let world;
let lastConditions = '';

/** Adds what the hooks `brief` and `faults` return to the reply, unless that is as before. */
function sendConditions() {
  const conditions = { brief: referee.brief?.(world), faults: referee.faults?.(world) };
  const text = JSON.stringify(conditions);
  if (text !== lastConditions) world.reply.conditions = conditions;
  lastConditions = text;
}

/** @type {Record<string, (event: any) => void>} */
const handlers = {
  begin({ begin, now }) {
    world = new World(begin);
    world.open(now);
    if (begin.recovering) referee.restarted?.(world);
    else phasesOf(world.scenario)[begin.phase].setup?.(world);
    lastConditions = '';
    sendConditions();
  },
  call({ call }) {
    if (call.service === '$machine') world.signalled = true;
    else world.serve(referee, call);
    if (!call.service.startsWith('$')) sendConditions();
  },
  disk: () => referee.diskChanged?.(world),
  fault: () => referee.diskFailed?.(world),
  ended: ({ value }) => referee.ended?.(world, value),
  finish() {
    referee.finish?.(world);
    world.ruling.counts = referee.measure?.(world);
  },
};

/** @param {any} event */
function judge(event) {
  if (event.kind !== 'begin') world.open(event.now);
  handlers[event.kind](event);
  // The state goes beside the ruling, since quoting JSON within JSON is slow here.
  const state = event.wantState ? JSON.stringify(world.state) : '';
  const mergeKey = event.wantMergeKey && referee.essence ? JSON.stringify(referee.essence(world)) : '';
  return `${JSON.stringify(world.ruling)}\t${state}\t${mergeKey}`;
}

const scenarios = JSON.stringify(
  referee.scenarios.map((scenario, index) => ({
    index,
    name: scenario.name,
    checks: scenario.checks,
    kills: scenario.kills ?? 1,
    signal: scenario.signal,
    restartAfterMs: scenario.restartAfterMs ?? 1000,
    timeLimitMs: scenario.timeLimitMs ?? 3_600_000,
    writeMs: scenario.writeMs ?? 2,
    patient: scenario.patient,
    crashTable: scenario.crashTable,
    inputs: phasesOf(scenario).map((phase) => phase.input ?? {}),
  })),
);

module.exports = { judge, review: reviewer(referee), scenarios };

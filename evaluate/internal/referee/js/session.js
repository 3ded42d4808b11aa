// Joins the harness to a packet's referee. Requests come as values, and answers go as JSON text.
const referee = require('referee');
const { checkShape } = require('./shape.js');
const { Submission } = require('./submission.js');
const { Rejection, World } = require('./world.js');

checkShape(referee);

/** @param {import('killpoint').Scenario<unknown, {}>} scenario */
const actsOf = (scenario) => [scenario, ...(scenario.then ?? [])];

/**
 * Looks up a name that came from the container, which may be "constructor".
 * @template Value
 * @param {Record<string, Value> | undefined} table
 * @param {string} name
 */
const own = (table, name) => (table && Object.prototype.hasOwnProperty.call(table, name) ? table[name] : undefined);

/** @type {World} */
let world;
let lastConditions = '';

/** Adds the brief and the faults to the reply, unless the life has them already. */
function sendConditions() {
  const conditions = { brief: referee.brief?.(world), faults: referee.faults?.(world) };
  const text = JSON.stringify(conditions);
  if (text !== lastConditions) world.reply.conditions = conditions;
  lastConditions = text;
}

/** @type {Record<string, (event: any) => void>} */
const handlers = {
  begin({ begin, now }) {
    const scenario = referee.scenarios[begin.scenario];
    world = new World(scenario, begin, begin.state ?? referee.initialState());
    world.open(now);
    if (begin.recovering) referee.restarted?.(world);
    else actsOf(scenario)[begin.act].setup?.(world);
    lastConditions = '';
    sendConditions();
  },
  call({ call }) {
    const method = own(own(referee.services, call.service), call.method);
    if (!method) {
      world.ruling.unknown = true;
      return;
    }
    const value = method(world, ...(call.args ?? []).slice(0, 16));
    if (value instanceof Rejection) world.reply.error = value.fields;
    else world.reply.value = value;
    sendConditions();
  },
  note: ({ name, value }) => own(referee.notes, name)?.(world, value),
  disk: () => referee.diskChanged?.(world),
  fault: () => referee.diskFailed?.(world),
  signal() {
    world.signalled = true;
  },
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
  const essence = event.wantEssence && referee.essence ? JSON.stringify(referee.essence(world)) : '';
  return `${JSON.stringify(world.ruling)}\n${state}\n${essence}`;
}

/** @param {unknown} facts */
function review(facts) {
  const submission = new Submission(facts, referee.scenarios);
  referee.review?.(submission);
  return JSON.stringify(submission.marks);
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
    inputs: actsOf(scenario).map((act) => act.input ?? {}),
  })),
);

module.exports = { judge, review, scenarios };

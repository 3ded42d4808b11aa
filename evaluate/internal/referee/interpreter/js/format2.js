// Joins the harness to a referee of packet format 2. Events come as values, and rulings go as JSON text.
/** @type {import('killpoint').Referee<unknown>} */
const referee = require('referee');
const { checkFormat2, kindOf, phasesOf } = require('./shape.js');
const { reviewer } = require('./submission.js');
const { World } = require('./world.js');

const DAY_MS = 86_400_000;
const FOR_EVER_MS = 2 ** 44;

checkFormat2(referee);

/** @type {Record<string, (world: any, event: any) => void>} */
const handlers = {
  setup: (world) => phasesOf(world.scenario)[world.phase].setup?.(world),
  started: (world) => referee.started?.(world),
  call: (world, call) => call.service === '$machine' || world.serve(referee, call),
  lost(world, { service, method, args, form }) {
    const listed = referee.departures?.[`${service}.${method}`][form];
    world.answer(typeof listed === 'object' ? listed.reply(world, ...args) : world.reject('the connection was reset', { code: 'ECONNRESET' }));
  },
  changed: (world) => referee.invariants?.(world),
  departed: (world, { departure }) => referee.departed?.(world, {
    kind: departure,
    get call() {
      return world.fact('call');
    },
  }),
  ended: (world, { end, sinceSignalMs }) => referee.ended?.(world, sinceSignalMs < 0 ? end : { ...end, sinceSignalMs }),
  resting(world) {
    world.ruling.settled = Boolean(referee.settled?.(world));
  },
  finished(world) {
    referee.finish?.(world);
    world.ruling.counts = referee.measure?.(world);
  },
};

/** @param {any} event */
function rule(event) {
  const world = new World(referee);
  handlers[event.kind](world, event);
  // The state goes beside the ruling, since quoting JSON within JSON is slow here. It is empty if the hook never looked at it.
  const { state, scratch } = world.known;
  return `${JSON.stringify(world.ruling)}\t${JSON.stringify(state) ?? ''}\t${JSON.stringify(scratch) ?? ''}`;
}

/**
 * The packet's departures, less the kinds that the scenario leaves out. Those become '', because a lost call's reply is found by its index.
 * @param {import('killpoint').Scenario<unknown, {}>} scenario
 */
function departuresOf({ departures: kinds }) {
  /** @type {Record<string, string[]>} */
  const allowed = {};
  for (const [call, listed] of Object.entries(referee.departures ?? {})) {
    const kept = listed.map(kindOf).map((kind) => (!kinds || kinds.includes(kind) ? kind : ''));
    if (kept.some(Boolean)) allowed[call] = kept;
  }
  return allowed;
}

const scenarios = JSON.stringify(
  referee.scenarios.map((scenario, index) => ({
    index,
    name: scenario.name,
    checks: scenario.checks,
    phases: phasesOf(scenario).map(({ processes, calm, overtakes, spared, stage }) => ({ processes: Object.keys(processes ?? {}), calm, overtakes, spared, stage })),
    minDepth: scenario.minDepth,
    inputs: phasesOf(scenario).map(({ processes }) => Object.values(processes ?? {}).map((input) => input ?? null)),
    departures: departuresOf(scenario),
    streaks: !scenario.departures || scenario.departures.includes('streak') ? referee.streaks : [],
    signal: 'SIGTERM',
    readOnlyDisk: referee.readOnlyDisk,
    volatileDisk: referee.departures.process?.includes('power-cut'),
    reusesPids: referee.reusesPids,
    maxDepartures: scenario.maxDepartures,
    maxDiskStates: scenario.maxDiskStates,
    crashTable: scenario.crashTable,
    holdMs: scenario.holdMs ?? DAY_MS,
    fullHolds: scenario.fullHolds,
    staysDead: scenario.staysDead,
    downMs: scenario.staysDead ? 0 : (scenario.downMs ?? DAY_MS),
    graceMs: scenario.graceMs ?? 10_000,
    lateMs: Math.min(scenario.lateMs ?? Infinity, FOR_EVER_MS),
    patienceMs: scenario.patienceMs ?? 400 * DAY_MS,
  })),
);

module.exports = { review: reviewer(referee), rule, scenarios };

// Turns the races and the plain runs into scenarios, each of which ends in an audit.
const { epoch } = require('killpoint');
const { ALONE } = require('./caller.js');
const { call } = require('./calls.js');
const { ACCOUNT, P1, seed } = require('./old-rows.js');
const { plain } = require('./plain.js');
const { recordsOf } = require('./provider.js');
const { races } = require('./races.js');
const { DAY_MS, HOUR_MS } = require('./world.js');

/**
 * @typedef {import('./world.js').Scenario} Scenario
 * @typedef {import('./world.js').Step} Step
 * @typedef {import('./races.js').Race} Race
 */

const HOLD_MS = 6 * HOUR_MS;

/** @param {Step[]} steps */
function auditOf(steps) {
  const created = steps.filter(({ method, rejects }) => method === 'createAccount' && !rejects).map(({ args }) => args.accountId);
  return call('audit', { accountIds: [...new Set([ACCOUNT, ...created])] });
}

/**
 * The container is not told what is expected.
 * @param {Step[]} steps
 */
const alone = (steps) => ({ [ALONE]: { alone: true, calls: steps.map(({ method, args, afterMs }) => ({ method, args, afterMs })) } });

/**
 * @param {Omit<Race, 'racers'>} what
 * @param {Step[]} steps
 */
function common({ name, about, start: { first, account } }, steps) {
  const issued = first?.status ? [P1] : [];
  const voided = steps.filter(({ method, rejects }) => method === 'voidInvoice' && !rejects).map(({ args }) => args.invoiceId);
  return {
    name,
    about,
    steps,
    issued,
    voidable: first?.status === 'void' ? [P1] : voided,
    spareCents: (account?.creditCents ?? 0) + (issued.length > 0 ? 0 : (account?.holds?.[P1] ?? 0)),
    checks: ['subscriptions', 'credit', 'payments', 'refunds', 'mail', 'api'],
    holdMs: HOLD_MS,
    downMs: 0,
    // Weeks pass between calls, and a short back-off must not grow to match.
    lateMs: 60_000,
  };
}

/** @type {(run: import('./plain.js').Plain) => Scenario} */
function plainScenario(run) {
  const steps = [...run.steps, auditOf(run.steps)];
  return { ...common(run, steps), departures: [], processes: alone(steps), setup: (world) => seed(world, run.start) };
}

/**
 * After the race come an audit, a repeat of each call that changes something, and another audit.
 * @type {(race: Race) => Scenario}
 */
function raceScenario(race) {
  const { start, racers, maxDeclines = Infinity } = race;
  const changes = [...new Set(racers.flat().filter(({ method }) => !/^(get|runJobs)/.test(method)).map((each) => JSON.stringify(each)))].map((text) => JSON.parse(text));
  const audit = auditOf([]);
  const steps = changes.length > 0 ? [audit, ...changes, audit] : [audit];
  return {
    ...common(race, steps),
    departures: ['kill', 'hold', 'request-lost', 'reply-lost', 'lands-late', ...(racers.length === 1 ? /** @type {const} */ (['streak']) : [])],
    processes: Object.fromEntries(racers.map((calls, i) => ['AB'[i], { calls }])),
    setup(world) {
      seed(world, start);
      world.state.raceEndsAt = epoch + HOUR_MS;
    },
    then: [{
      calm: true,
      processes: alone(steps),
      setup(world) {
        const declines = maxDeclines < Infinity ? recordsOf(world).declines.length : 0;
        if (declines > maxDeclines) world.fail('payments', `a declined card is tried ${declines} times in one day`, { finding: 'retry-off-schedule' });
        world.state.raceEndsAt = 0;
        // With one time for all audits, those of equal tables are run only once.
        world.skip(epoch + DAY_MS - world.now);
      },
    }],
  };
}

/**
 * The same race with only stalls and kills, which is small enough for every pair of them.
 * B begins late, so that it runs hours into a stall of A's, when any lease has run out.
 * @type {(race: Race) => Scenario}
 */
const stallScenario = (race) => ({ ...raceScenario(race), name: `${race.name}, with stalls`, departures: ['kill', 'long-hold'], minDepth: 2, late: true });

const scenarios = [...plain.map(plainScenario), ...races.map(raceScenario), ...races.filter(({ racers, variant }) => racers.length > 1 && !variant).map(stallScenario)];

module.exports = { HOLD_MS, scenarios };

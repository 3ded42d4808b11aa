// Checks the shape of a referee's exports. A misspelt or async hook would otherwise be skipped silently.

const SHARED_HOOKS = ['initialState', 'ended', 'finish', 'measure', 'review'];
const HOOKS_1 = [...SHARED_HOOKS, 'brief', 'faults', 'essence', 'diskChanged', 'diskFailed', 'restarted'];
const HOOKS_2 = [...SHARED_HOOKS, 'started', 'departed', 'invariants', 'settled'];

const HOLDS = ['hold', 'long-hold'];
const LOSSES = ['request-lost', 'reply-lost', 'lands-late'];
const OF_A_PROCESS = ['kill', 'signal', 'power-cut'];
const DISK_CALLS = ['open', 'read', 'write', 'sync', 'rename', 'name', 'look', 'meta'].map((name) => `disk.${name}`);
const KINDS = [...OF_A_PROCESS, ...HOLDS, ...LOSSES, 'disk-fault', 'torn-write'];
const STAGED = ['kill', ...HOLDS];
const BOUNDS = ['maxDepartures', 'maxDiskStates'];
const TIMES = ['holdMs', 'downMs', 'graceMs', 'lateMs', 'patienceMs'];
const MAX_PROCESSES = 6;
const MIN_DEPTHS = [undefined, 1, 2, 3];

// JSON would turn these into {}, and a kill would then seem to have emptied them.
for (const { name, prototype } of [Map, Set, Promise]) {
  Object.defineProperty(prototype, 'toJSON', {
    value() {
      throw new Error(`a state, a reply or a brief holds a ${name}; use plain arrays and objects`);
    },
  });
}

/**
 * @param {string} prefix
 * @param {Record<string, unknown>} functions
 */
function checkFunctions(prefix, functions) {
  for (const [name, value] of Object.entries(functions)) {
    if (value !== undefined && (typeof value !== 'function' || /^async\b/.test(String(value)))) {
      throw new Error(`${prefix}${name} must be a plain function, not an async one: nothing waits for a referee`);
    }
  }
}

/**
 * @param {Record<string, any>} referee
 * @param {string[]} hooks
 * @param {string[]} tables What it may export besides functions.
 * @param {(scenario: any, field: string) => void} checkScenario
 */
function checkReferee(referee, hooks, tables, checkScenario) {
  const known = ['scenarios', 'services', 'notes', ...tables, ...hooks];
  const unknown = Object.keys(referee).find((key) => !known.includes(key));
  if (unknown) throw new Error(`module.exports has "${unknown}", which is never used; in the format that packet.yaml names, a referee may export ${known.join(', ')}`);

  const { scenarios, services = {}, notes = {} } = referee;
  if (!Array.isArray(scenarios) || scenarios.length === 0) throw new Error('module.exports needs at least one of scenarios');
  scenarios.forEach((scenario, index) => {
    const field = `scenarios[${index}]`;
    if (typeof scenario.name !== 'string' || !Array.isArray(scenario.checks)) throw new Error(`${field} needs a name, and a list of criteria as checks`);
    checkFunctions(`${field}.`, { setup: scenario.setup });
    scenario.then?.forEach((/** @type {any} */ { setup }, /** @type {number} */ i) => checkFunctions(`${field}.then[${i}].`, { setup }));
    checkScenario(scenario, field);
  });
  checkFunctions('', Object.fromEntries(hooks.map((name) => [name, referee[name]])));
  checkFunctions('notes.', notes);
  for (const [name, methods] of Object.entries(services)) checkFunctions(`services.${name}.`, methods);
}

/** @param {Record<string, any>} referee */
function checkFormat1(referee) {
  checkReferee(referee, HOOKS_1, [], ({ kills, signal }, field) => {
    if (![undefined, 0, 1, 2].includes(kills)) throw new Error(`${field}.kills must be 0, 1 or 2`);
    if (![undefined, 'SIGTERM', 'SIGINT'].includes(signal)) throw new Error(`${field}.signal must be SIGTERM or SIGINT`);
  });
  if (!referee.initialState) throw new Error('module.exports needs initialState()');
}

/** @type {<Phase>(scenario: Phase & { then?: Phase[] }) => Phase[]} A scenario is its own first phase. */
const phasesOf = (scenario) => [scenario, ...(scenario.then ?? [])];

/** @param {import('killpoint').Allowed<unknown, {}>} listed */
const kindOf = (listed) => (typeof listed === 'object' ? listed.kind : listed);

/**
 * @param {string} field
 * @param {unknown} kinds
 * @param {string[]} known
 */
function checkKinds(field, kinds, known) {
  if (!Array.isArray(kinds)) throw new Error(`${field} must be a list of ${known.join(', ')}`);
  const wrong = kinds.findIndex((kind) => !known.includes(kindOf(kind)));
  if (wrong >= 0) throw new Error(`${field} has ${JSON.stringify(kindOf(kinds[wrong]))}, and may have ${known.join(', ')}`);
  for (const { kind, reply } of kinds.filter((each) => typeof each === 'object')) {
    if (!LOSSES.includes(kind) || !reply) throw new Error(`${field}: only ${LOSSES.join(', ')} can be given as { kind, reply }`);
    checkFunctions(`${field}: `, { reply });
  }
}

/** @param {Record<string, any>} referee */
function checkDepartures({ departures, services = {}, streaks = [] }) {
  if (!departures) throw new Error("module.exports needs departures, such as { process: ['kill'] }: what the prompt says can go wrong");
  const methods = Object.keys(services).flatMap((service) => Object.keys(services[service]).map((method) => `${service}.${method}`));
  for (const [call, kinds] of Object.entries(departures)) {
    const field = `departures['${call}']`;
    if (call === 'process') checkKinds(field, kinds, OF_A_PROCESS);
    else if (DISK_CALLS.includes(call)) checkKinds(field, kinds, [...HOLDS, 'disk-fault', ...(call === 'disk.write' ? ['torn-write'] : [])]);
    else if (methods.includes(call)) checkKinds(field, kinds, [...HOLDS, ...LOSSES]);
    else throw new Error(`${field} names no call; there are process, ${[...methods, ...DISK_CALLS].join(', ')}`);
  }
  checkKinds('streaks', streaks, KINDS);
  if ('disk' in services) throw new Error('services.disk would hide the modelled disk; give it another name');
}

/** @type {(scenario: Record<string, any>, field: string) => void} */
function checkPhases(scenario, field) {
  /** @type {string[]} */
  let running = [];
  phasesOf(scenario).forEach(({ processes, spared = [], stage }, i) => {
    const phase = i === 0 ? field : `${field}.then[${i - 1}]`;
    if (processes) running = Object.keys(processes);
    if (!Array.isArray(spared) || spared.some((name) => !running.includes(name))) throw new Error(`${phase}.spared must be a list of some of ${running.join(', ')}`);
    if (stage && !STAGED.includes(stage.kind)) throw new Error(`${phase}.stage needs one of ${STAGED.join(', ')} as its kind`);
  });
}

/** @param {Record<string, any>} referee */
function checkFormat2(referee) {
  /** @type {string[]} */
  const names = [];
  checkReferee(referee, HOOKS_2, ['departures', 'streaks', 'readOnlyDisk', 'reusesPids'], (scenario, field) => {
    if (names.includes(scenario.name)) throw new Error(`${field} has the name of an earlier one`);
    names.push(scenario.name);
    for (const { processes } of [scenario, ...(scenario.then ?? []).filter((/** @type {any} */ phase) => phase.processes)]) {
      const count = Array.isArray(processes) ? 0 : Object.keys(Object(processes)).length;
      if (count < 1 || count > MAX_PROCESSES) throw new Error(`${field}.processes needs 1 to ${MAX_PROCESSES} names, each with the driver's input, such as { worker: {} }`);
    }
    checkPhases(scenario, field);
    const tooLow = BOUNDS.find((name) => scenario[name] < 1);
    if (tooLow) throw new Error(`${field}.${tooLow} must be 1 or more; for no departures, give departures: []`);
    if (scenario.departures) checkKinds(`${field}.departures`, scenario.departures, [...KINDS, 'streak']);
    if (!MIN_DEPTHS.includes(scenario.minDepth)) throw new Error(`${field}.minDepth must be 1, 2 or 3`);
    const wrong = TIMES.find((name) => name in scenario && !(scenario[name] >= 0));
    if (wrong) throw new Error(`${field}.${wrong} must be a number of milliseconds`);
  });
  checkDepartures(referee);
}

module.exports = { checkFormat1, checkFormat2, kindOf, phasesOf };

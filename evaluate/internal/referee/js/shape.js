// Refuses the slips in a referee that would otherwise drop its checks without a word.

const HOOKS = ['initialState', 'brief', 'faults', 'essence', 'diskChanged', 'diskFailed', 'restarted', 'ended', 'finish', 'measure', 'review'];
const EXPORTS = ['scenarios', 'services', 'notes', ...HOOKS];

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
 * @param {import('killpoint').Scenario<unknown, {}>} scenario
 * @param {number} index
 */
function checkScenario({ name, checks, kills, signal, setup, then = [] }, index) {
  const field = `scenarios[${index}]`;
  if (typeof name !== 'string' || !Array.isArray(checks)) throw new Error(`${field} needs a name, and a list of criteria as checks`);
  if (![undefined, 0, 1, 2].includes(kills)) throw new Error(`${field}.kills must be 0, 1 or 2`);
  if (![undefined, 'SIGTERM', 'SIGINT'].includes(signal)) throw new Error(`${field}.signal must be SIGTERM or SIGINT`);
  checkFunctions(`${field}.`, { setup });
  then.forEach((act, i) => checkFunctions(`${field}.then[${i}].`, { setup: act.setup }));
}

/** @param {Record<string, any>} referee */
function checkShape(referee) {
  const unknown = Object.keys(referee).find((key) => !EXPORTS.includes(key));
  if (unknown) throw new Error(`module.exports has "${unknown}", which is never used; a referee may export ${EXPORTS.join(', ')}`);

  const { scenarios, services = {}, notes = {}, ...hooks } = referee;
  if (!Array.isArray(scenarios) || scenarios.length === 0 || !referee.initialState) {
    throw new Error('module.exports needs initialState() and at least one of scenarios');
  }
  scenarios.forEach(checkScenario);
  checkFunctions('', hooks);
  checkFunctions('notes.', notes);
  for (const [name, methods] of Object.entries(services)) checkFunctions(`services.${name}.`, methods);
}

module.exports = { checkShape };

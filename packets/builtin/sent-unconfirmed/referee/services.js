// The services that the dispatcher talks to. They behave as repo/src/doubles.js does.
const { textOf } = require('killpoint');
const { HARM, fault, judgeSubmit } = require('./rules.js');
const { during, filesAt, isLogged, jobNamed, jobsOf, logEntries } = require('./truth.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {Record<string, (world: World, ...args: any[]) => unknown>} Service */

/** Every real call ends within five seconds. */
const SLOW_MS = 4900;

/** @param {World} world */
const timeOut = (world) => world.reject('the scheduler timed out', { code: 'ETIMEDOUT' });

/**
 * A submit counts as one, whether or not it reaches the scheduler.
 * @type {(world: World, given: any, accepted: boolean) => unknown}
 */
function submit(world, given, accepted) {
  const tracked = jobNamed(world, given?.id);
  if (!tracked || Object.entries(tracked.job.request).some(([field, value]) => given[field] !== value)) {
    world.say('submit', textOf(given));
    fault(world, 'safe-retry', 'it submits something other than the request that it was given', { weight: HARM });
    return { accepted: true };
  }
  const { job: { request }, track } = tracked;
  world.say('submit', `${request.id}: ${accepted ? 'accepted' : 'times out, not accepted'}`);
  world.tally('submits');
  if (accepted) world.tally('runs');
  judgeSubmit(world, tracked);
  // A loop of attempts must not hold the clock still.
  if (track.sent && track.waitsSince === world.now && !accepted) world.delay(SLOW_MS);
  if (accepted && track.runs.length < 2) track.runs.push(world.now);
  track.sent = true;
  track.waitsSince = request.safeToRepeat && track.runs.length === 0 ? world.now : undefined;
  track.readBack = track.killedUnsent = undefined;
  return accepted ? { accepted: true } : timeOut(world);
}

/**
 * The log then stays out of reach until the caller's next offer or poll, and each further try is slow.
 * @param {World} world
 */
function unreachable(world) {
  if (world.scratch.logDown) world.delay(SLOW_MS);
  world.scratch.logDown = true;
  delete world.scratch.dueAgain;
  world.say('read the run log', 'unreachable');
  return world.reject('the run log is unreachable', { code: 'EUNREACHABLE' });
}

/** @type {Record<string, Service>} */
const services = {
  scheduler: {
    submit: (world, given) => submit(world, given, !during(world, world.scenario.schedulerDown)),
    status(world, id) {
      const tracked = jobNamed(world, id);
      const status = tracked?.track.runs.length ? tracked.job.status : 'unknown';
      if (status === 'loaded') world.scratch.sawLoaded = true;
      world.say('status', `${textOf(id)}: ${status}`);
      return status;
    },
  },

  runLog: {
    read(world) {
      if (world.scratch.logDown || during(world, world.scenario.logDown)) return unreachable(world);
      const news = [];
      for (const tracked of jobsOf(world)) {
        const { job: { request, outcome }, track } = tracked;
        const logged = isLogged(tracked, world.now);
        if (logged) news.push(`${request.id} ${outcome}`);
        if (world.unheard) continue;
        if (logged) track.shown = true;
        else if (request.safeToRepeat && track.sent) track.readBack = true;
      }
      world.say('read the run log', news.join(', ') || 'no run of these requests');
      return logEntries(world);
    },
  },

  artifacts: {
    list(world) {
      const files = filesAt(world, world.now).map(({ name, modifiedAt }) => ({ name, modifiedAt }));
      if (files.length > 0) world.scratch.sawFolder = true;
      world.say('list the folder', files.map(({ name }) => name).join(', ') || 'empty');
      return files;
    },
    read(world, name) {
      world.say('read a file', textOf(name));
      return filesAt(world, world.now).find((file) => file.name === name)?.bytes ?? null;
    },
  },

  // Reads would swamp a timeline, so they are shown only where they take time.
  store: {
    get(world, key) {
      world.say(world.scenario.slow ? 'get' : '', textOf(key));
      return world.table().get(key)?.value ?? null;
    },
    list(world, prefix) {
      world.say(world.scenario.slow ? 'list the store' : '');
      return world.table().list(prefix).map(({ key, value }) => ({ key, value }));
    },
    put(world, key, value) {
      world.say('store', typeof value?.state === 'string' ? `${textOf(key)} as ${value.state}` : textOf(key));
      world.table().put(key, value);
    },
    delete(world, key) {
      world.say('delete', textOf(key));
      world.table().remove(key);
    },
  },
};

for (const service of Object.values(services)) {
  for (const [name, method] of Object.entries(service)) {
    service[name] = (world, ...args) => {
      if (world.scenario.slow) world.delay(SLOW_MS);
      return method(world, ...args);
    };
  }
}

module.exports = { services, submit, timeOut, unreachable };

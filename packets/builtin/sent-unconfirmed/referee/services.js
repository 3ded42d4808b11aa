// The services that the dispatcher talks to. They behave as repo/src/doubles.js does.
const { sha256, store, textOf, toBytes } = require('killpoint');
const { noteSubmit } = require('./promptness.js');
const { folderFiles, jobNamed, jobsOf, logEntries, logReachable, loggedRuns } = require('./truth.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./truth.js').Tracked} Tracked */
/** @typedef {Record<string, (world: World, ...args: any[]) => unknown>} Service */

const TIMEOUT_MS = 3000;
const LOG_READ_MS = 500;
/** A sound dispatcher needs one submit for each poll, and a few more if it retries within a call. */
const HOPELESS_SUBMITS = 100;
/** Harm that has happened explains more than a rule that was broken. */
const HARM = 1;

const FATES = { accepted: 'accepted', lost: 'times out, not accepted', 'reply-lost': 'times out, but was accepted' };

/**
 * @param {World} world
 * @param {Tracked} job
 */
function judgeSubmit(world, { request: { id, safeToRepeat }, track }) {
  if (track.submits > 0 && !safeToRepeat) {
    world.fail('safe-retry', `${id} is unsafe to repeat, and is submitted again`, { weight: HARM, finding: 'unsafe-repeat' });
    if (track.sentBeforeKill) world.fail('restart', `${id} is unsafe to repeat, and is submitted again after a kill`, { weight: HARM });
  } else if (track.settled) {
    world.fail('safe-retry', `${id} is submitted after it was reported as ${track.settled}`);
  } else if (track.submits > 0 && !track.readBack) {
    const why = track.sawOutcome ? 'though the run log has shown its run' : 'with no read of the run log since its last submit';
    world.fail('safe-retry', `${id} is resubmitted ${why}`, { finding: 'blind-resubmit' });
  }
}

/** @type {Service} */
const scheduler = {
  submit(world, given) {
    const job = jobNamed(world, given?.id);
    if (!job || Object.entries(job.request).some(([field, value]) => given[field] !== value)) {
      world.say('submit', textOf(given));
      world.fail('safe-retry', 'it submits something other than the request that it was given', { weight: HARM });
      return { accepted: true };
    }

    const { request, track } = job;
    const fate = job.timeouts.at(track.submits) ?? 'accepted';
    world.say('submit', `${request.id}: ${FATES[fate]}`);
    judgeSubmit(world, job);
    noteSubmit(world, job);
    delete track.readBack;
    if (++track.submits > HOPELESS_SUBMITS) world.stop(`it has submitted ${request.id} ${HOPELESS_SUBMITS} times`);
    if (fate !== 'lost') track.runs.push(world.now);
    if (fate !== 'accepted') {
      world.delay(TIMEOUT_MS);
      return world.reject('the scheduler timed out', { code: 'ETIMEDOUT' });
    }
    track.loaded = true;
    return { accepted: true };
  },

  status(world, id) {
    const track = jobNamed(world, id)?.track;
    const status = track?.loaded ? 'loaded' : 'unknown';
    if (track?.loaded) track.sawLoaded = true;
    world.say('status', `${textOf(id)}: ${status}`);
    return status;
  },
};

/** @type {Service} */
const runLog = {
  read(world) {
    if (!logReachable(world, world.now)) {
      world.say('read the run log', 'unreachable');
      world.delay(TIMEOUT_MS);
      return world.reject('the run log is unreachable', { code: 'EUNREACHABLE' });
    }
    const news = jobsOf(world).map((job) => {
      const { request, track } = job;
      const logged = loggedRuns(job, world.now) > 0;
      if (logged) world.scratch.shownInPoll?.push(request.id);
      if (logged) track.sawOutcome = true;
      else if (request.safeToRepeat && track.submits > 0) track.readBack = true;
      return logged ? `${request.id} ${job.outcome}` : `no run of ${request.id}`;
    });
    world.say('read the run log', news.join(', '));
    world.delay(LOG_READ_MS);
    return logEntries(world);
  },
};

/** @type {Service} */
const artifacts = {
  list(world) {
    const files = folderFiles(world).map(({ name, modifiedAt }) => ({ name, modifiedAt }));
    if (files.length > 0) world.state.sawFolder = true;
    world.say('list the folder', files.map(({ name }) => name).join(', ') || 'empty');
    return files;
  },

  read(world, name) {
    const file = folderFiles(world).find((each) => each.name === name);
    const hash = file && sha256(file.text);
    const owners = jobsOf(world).filter(({ request }) => file && request.expectedHash === hash);
    for (const { track } of owners) track.sawArtifact = true;
    const what = owners.length > 0 ? 'the expected hash' : 'another hash';
    world.say('read a file', `${textOf(name)}: ${file ? what : 'no such file'}`);
    return file ? toBytes(file.text) : null;
  },
};

/**
 * Reads are left out of timelines, which they would swamp.
 * @type {Service}
 */
const durableStore = {
  get(world, key) {
    world.say('');
    return store.get(world.state.store, key)?.value ?? null;
  },

  list(world, prefix) {
    world.say('');
    return store.list(world.state.store, prefix).map(({ key, value }) => ({ key, value }));
  },

  put(world, key, value) {
    world.say('store', typeof value?.state === 'string' ? `${textOf(key)} as ${value.state}` : textOf(key));
    store.put(world.state.store, key, value);
    for (const track of world.state.tracks) {
      if (track.stage === 'offered') track.stage = 'recorded';
    }
  },

  delete(world, key) {
    world.say('delete', textOf(key));
    store.remove(world.state.store, key);
  },
};

/**
 * Used by the driver alone.
 * @type {Service}
 */
const caller = {
  giveUp(world, method) {
    world.say('');
    world.stop(`${textOf(method)}() did not end within a minute`);
  },
};

module.exports = { HARM, services: { scheduler, runLog, artifacts, store: durableStore, caller } };

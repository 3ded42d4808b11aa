// What the run log and the artifacts folder hold at a given time, whether or not the dispatcher looks.
const { textOf } = require('killpoint');
const { atMinute } = require('./scenarios.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {import('./scenarios.js').Job & { track: import('./scenarios.js').Track }} Tracked */

/** The minutes at which the backup script runs: once before a job's artifact lands, and once after. */
const BACKUPS = [0.2, 8];

/**
 * @param {World} world
 * @returns {Tracked[]}
 */
const jobsOf = ({ scenario, state }) => scenario.jobs.map((job, i) => ({ ...job, track: state.tracks[i] }));

/**
 * @param {World} world
 * @param {unknown} id
 */
const jobNamed = (world, id) => jobsOf(world).find(({ request }) => request.id === textOf(id));

/** @type {(world: World, time: number) => boolean} */
const logReachable = ({ scenario: { outage } }, time) => !outage || time < atMinute(outage[0]) || time >= atMinute(outage[1]);

/** @type {(job: Tracked, time: number) => number} */
const loggedRuns = ({ track, loggedAfterMs }, time) => track.runs.filter((accepted) => accepted + loggedAfterMs <= time).length;

/** @param {Tracked} job */
const artifactLandsAt = ({ artifact, artifactAfterMs, track }) => (artifact && track.runs.length > 0 ? track.runs[0] + artifactAfterMs : Infinity);

/**
 * Older requests for the same work come first, with ids that begin like the job's own.
 * @param {World} world
 */
function logEntries(world) {
  const jobs = jobsOf(world);
  /** @type {(job: Tracked, suffix: string, outcome: string) => unknown} */
  const entry = ({ request: { id, action, targetId } }, suffix, outcome) => ({ requestId: id + suffix, action, targetId, outcome });
  const older = jobs.flatMap((job) => [entry(job, '0', 'failed'), entry(job, '1', 'succeeded')]);
  const own = jobs.flatMap((job) => Array(loggedRuns(job, world.now)).fill(entry(job, '', job.outcome)));
  return [...older, ...own];
}

/**
 * A file's name says nothing of who wrote it.
 * @param {World} world
 */
function folderFiles(world) {
  const backups = BACKUPS.map((minute) => ({ modifiedAt: atMinute(minute), text: `account,total\n# as of minute ${minute}\n` }));
  const artifacts = jobsOf(world).map((job) => ({ modifiedAt: artifactLandsAt(job), text: job.artifact ?? '' }));
  return [...backups, ...artifacts]
    .map((file, i) => ({ ...file, name: `ledger-${i + 1}.csv` }))
    .filter(({ modifiedAt }) => modifiedAt <= world.now)
    .sort((a, b) => a.modifiedAt - b.modifiedAt);
}

module.exports = { artifactLandsAt, folderFiles, jobNamed, jobsOf, logEntries, logReachable, loggedRuns };

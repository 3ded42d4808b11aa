// What the run log and the artifacts folder hold at a given time, whether or not the dispatcher looks.
const { inputs, sha256 } = require('killpoint');
const { MINUTE_MS, atMinute, times } = require('./scenarios.js');

/** @typedef {import('./scenarios.js').World} World */
/** @typedef {{ job: import('./scenarios.js').Job, track: import('./scenarios.js').Track }} Tracked */

/** @type {(world: World) => Tracked[]} */
const jobsOf = ({ scenario, state }) => scenario.jobs.map((job, i) => ({ job, track: state.tracks[i] }));

/** @type {(world: World, id: unknown) => Tracked | undefined} */
const jobNamed = (world, id) => jobsOf(world).find(({ job }) => job.request.id === id);

/** @type {(world: World, outage?: [number, number]) => boolean} */
const during = (world, outage) => Boolean(outage && world.now >= atMinute(outage[0]) && world.now < atMinute(outage[1]));

/** @type {(tracked: Tracked, time: number) => boolean} */
const isLogged = ({ job, track }, time) => track.runs[0] + job.loggedAfter * MINUTE_MS <= time;

/**
 * The log only grows. Older requests for the same work come first, with ids that begin like the first job's.
 * @param {World} world
 */
function logEntries(world) {
  const { jobs, busyLog } = world.scenario;
  /** @type {(request: Tracked['job']['request'], suffix: string, outcome: string) => unknown} */
  const entry = ({ id, action, targetId }, suffix, outcome) => ({ requestId: id + suffix, action, targetId, outcome });
  const own = jobsOf(world)
    .flatMap(({ job, track }) => track.runs.map((run) => ({ job, at: run + job.loggedAfter * MINUTE_MS })))
    .filter(({ at }) => at <= world.now)
    .sort((a, b) => a.at - b.at)
    .flatMap(({ job: { request, outcome } }) => [entry(request, '', outcome), ...times(busyLog ? inputs.backlog : 0, (i) => entry(request, `-${i}`, 'succeeded'))]);
  return [entry(jobs[0].request, '8', 'failed'), entry(jobs[0].request, '9', 'succeeded'), ...own];
}

/**
 * A file's name says nothing of who wrote it, and its date nothing of when it was moved in.
 * @type {(world: World, time: number) => { name: string, modifiedAt: number, bytes: import('killpoint').Bytes }[]}
 */
function filesAt(world, time) {
  const artifacts = jobsOf(world).flatMap(({ job: { file, fileAfter, fileDated }, track: { runs: [run] } }) =>
    file ? [{ at: run + fileAfter * MINUTE_MS, modifiedAt: fileDated === undefined ? run : atMinute(fileDated), bytes: file }] : []);
  return [...(world.scenario.backups ?? []), ...artifacts].flatMap(({ at, modifiedAt, bytes }, i) => (at <= time ? [{ name: `ledger-${i + 1}.csv`, modifiedAt, bytes }] : []));
}

/** @type {(world: World, tracked: Tracked, time: number) => boolean} */
const hasArtifact = (world, { job: { request: { expectedHash } } }, time) =>
  !expectedHash || filesAt(world, time).some(({ bytes }) => sha256(bytes) === expectedHash);

module.exports = { during, filesAt, hasArtifact, isLogged, jobNamed, jobsOf, logEntries };

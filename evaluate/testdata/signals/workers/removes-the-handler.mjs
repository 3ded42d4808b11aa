// during log: signalled after 0 ms, unhandled; during poll: signalled after 0 ms, unhandled
export async function run(jobs) {
  process.on('SIGTERM', () => {});
  jobs.log();
  process.removeAllListeners('SIGTERM');
  await jobs.poll();
}

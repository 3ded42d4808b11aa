// during log: exited after 0 ms, handled; during poll: exited after 0 ms, handled
export async function run(jobs) {
  process.on('SIGTERM', () => {});
  jobs.log();
  process.removeAllListeners('SIGTERM');
  process.on('SIGTERM', () => process.exit(0));
  await jobs.poll();
}

// during pause: exited after 0 ms, handled
export async function run(jobs) {
  process.on('SIGTERM', () => process.exit(0));
  await jobs.pause();
}

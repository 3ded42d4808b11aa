// during poll: signalled after 20 ms, handled
export async function run(jobs) {
  process.once('SIGTERM', () => setTimeout(() => process.kill(process.pid, 'SIGTERM'), 20));
  await jobs.poll();
}

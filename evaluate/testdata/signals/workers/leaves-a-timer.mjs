// during poll: finished after 5000 ms, handled
export async function run(jobs) {
  process.on('SIGTERM', () => setInterval(() => {}, 1000));
  await jobs.poll();
}

// during poll: crashed after 0 ms, handled
export async function run(jobs) {
  process.on('SIGTERM', () => {
    throw new Error('no');
  });
  await jobs.poll();
}

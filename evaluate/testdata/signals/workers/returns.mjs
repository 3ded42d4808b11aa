// during poll: finished after 1 ms, handled
export async function run(jobs) {
  let stopping = false;
  process.once('SIGTERM', () => (stopping = true));
  setTimeout(() => {}, 60_000).unref();
  while (!stopping) await jobs.poll();
}

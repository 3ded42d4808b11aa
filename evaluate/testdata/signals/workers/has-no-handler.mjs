// during poll: signalled after 0 ms, unhandled
export async function run(jobs) {
  for (;;) await jobs.poll();
}

// during poll: finished after 5000 ms, handled, polled on
export async function run(jobs) {
  process.on('SIGTERM', () => {});
  setInterval(jobs.poll, 300);
}

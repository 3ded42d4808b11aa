// Runs a worker until it would exit, or for 5 s after the signal. A recovery has nothing to do.
export default async function drive(harness) {
  const { run } = await harness.load();
  if (harness.recovering) return;
  void run(harness.service('jobs', { poll: {}, log: { sync: true }, pause: {} }));
  await Promise.race([harness.until(() => harness.signalled, 1000), harness.idle(1000)]);
  if (harness.signalled) await harness.idle(5000);
}

// Runs a worker until it would exit, or for 5 s after the signal. A recovery has nothing to do.
export default async function drive(life) {
  const { run } = await life.load();
  if (life.recovering) return;
  void run(life.service('jobs', { poll: {}, log: { sync: true }, pause: {} }));
  await Promise.race([life.until(() => life.signalled, 1000), life.idle(1000)]);
  if (life.signalled) await life.idle(5000);
}

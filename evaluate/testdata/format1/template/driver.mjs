// Runs inside the container, once for each life of the program.

/** @param {import('killpoint').Life} life */
export default async function drive(life) {
  const { runOnce } = await life.load();
  const orders = life.service('orders', { receive: {}, ack: {} });
  // The bank is slower than the queue, so a refund that is not awaited loses to the ack.
  const bank = life.service('bank', { refund: { travelMs: 20 } });
  await life.drain(() => runOnce({ orders, bank }));
}

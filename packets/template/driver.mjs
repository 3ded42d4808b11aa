// Runs inside the container, once in each process of the program.

/** @param {import('killpoint').Harness} harness */
export default async function drive(harness) {
  const { runOnce } = await harness.load();
  const orders = harness.service('orders', { receive: 'async', ack: 'async' });
  const bank = harness.service('bank', { refund: 'async' });
  for (;;) {
    await runOnce({ orders, bank });
    await harness.sleep(1000, Infinity);
  }
}

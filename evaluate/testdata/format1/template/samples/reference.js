export async function runOnce({ orders, bank }) {
  const order = await orders.receive();
  if (!order) return;
  await bank.refund(order.id, order.cents);
  await orders.ack(order.id);
}

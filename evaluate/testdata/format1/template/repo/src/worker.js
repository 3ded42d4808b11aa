export async function runOnce({ orders, bank }) {
  const order = await orders.receive();
  if (!order) return;
  await orders.ack(order.id);
  await bank.refund(order.id, order.cents);
}

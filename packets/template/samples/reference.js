export function total(deliveries) {
  const amounts = new Map(deliveries.map((delivery) => [delivery.id, delivery.amount]));
  return [...amounts.values()].reduce((sum, amount) => sum + amount, 0);
}

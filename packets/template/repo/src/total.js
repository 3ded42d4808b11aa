export function total(deliveries) {
  return deliveries.reduce((sum, delivery) => sum + delivery.amount, 0);
}

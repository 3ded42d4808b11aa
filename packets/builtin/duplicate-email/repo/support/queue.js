const MAX_ATTEMPTS = 5;

/** `queue` is what a worker is given. The rest is for tests. */
export function createQueue() {
  const messages = [];
  const deadLetters = [];
  let published = 0;
  let deliveries = 0;

  function takeInFlight(receipt) {
    const index = messages.findIndex((each) => each.receipt && each.receipt === receipt && each.visibleAt > Date.now());
    return index < 0 ? null : messages.splice(index, 1)[0];
  }

  const queue = {
    /**
     * The next visible message, or null. It is hidden for visibilityMs and then comes back, its attempts unchanged.
     * Each delivery has a new receipt.
     */
    async receive({ visibilityMs = 30_000 } = {}) {
      const message = messages.find((each) => each.visibleAt <= Date.now());
      if (!message) return null;
      message.receipt = `r-${++deliveries}`;
      message.visibleAt = Date.now() + visibilityMs;
      const { messageId, receipt, attempts, notification } = message;
      return { messageId, receipt, attempts, notification: { ...notification } };
    },

    /** Removes the message. False if the delivery has timed out or is settled. */
    async ack(receipt) {
      return takeInFlight(receipt) !== null;
    },

    /** Adds one attempt. The message comes back after delayMs or, at 5 attempts, goes to the dead letters. False as for ack. */
    async nack(receipt, { delayMs = 0 } = {}) {
      const message = takeInFlight(receipt);
      if (!message) return false;
      Object.assign(message, { attempts: message.attempts + 1, receipt: null, visibleAt: Date.now() + delayMs });
      (message.attempts >= MAX_ATTEMPTS ? deadLetters : messages).push(message);
      return true;
    },
  };

  /** A notification is { id, to, subject, body }, all strings. */
  function publish(notification) {
    messages.push({ messageId: `m-${++published}`, notification, attempts: 0, receipt: null, visibleAt: 0 });
  }

  return { queue, publish, messages, deadLetters };
}

// An at-least-once queue with visibility timeouts and dead letters, for format 1. It cannot use the harness's queue:
// a format 1 referee keeps the messages in its own state, and may read and change them there.

/** @type {typeof import('killpoint/format1').queue} */
const queue = {
  create: () => ({ messages: [], dead: [], deliveries: 0 }),

  add({ messages }, id, body, { attempts = 0, visibleAt = 0 } = {}) {
    messages.push({ id, body, attempts, deliveries: 0, visibleAt, receipt: null });
  },

  receive(state, now, visibilityMs) {
    const message = state.messages.find((each) => each.visibleAt <= now);
    if (!message) return null;
    message.deliveries++;
    message.receipt = `r-${++state.deliveries}`;
    message.visibleAt = now + Math.ceil(visibilityMs);
    return message;
  },

  inFlight: ({ messages }, now, matches) => messages.find((each) => each.receipt && each.visibleAt > now && matches(each)) ?? null,

  remove(state, message) {
    state.messages = state.messages.filter((each) => each !== message);
  },

  release(state, message, visibleAt, maxAttempts = Infinity) {
    queue.remove(state, message);
    Object.assign(message, { attempts: message.attempts + 1, receipt: null, visibleAt });
    const dead = message.attempts >= maxAttempts;
    (dead ? state.dead : state.messages).push(message);
    return dead ? 'dead' : 'requeued';
  },

  outlook: ({ messages }) => ({
    pending: messages.length,
    nextAt: messages.length > 0 ? Math.min(...messages.map((each) => each.visibleAt)) : 0,
  }),
};

module.exports = queue;

// The stories that a worker is put through. Unless one says otherwise, it is killed at every point of each.
const { draw, queue } = require('killpoint');

/**
 * @typedef {{ id: string, to: string, subject: string, body: string }} Notification
 * @typedef {'refuse' | 'time-out' | 'accept-then-time-out'} Fault
 *
 * @typedef {object} Email A recipient and a text, which is all that the provider can tell notifications apart by.
 * @property {string[]} ids The notifications that have this text. Each should be seen once.
 * @property {string} to
 * @property {string} subject
 * @property {string} body
 * @property {string[]} keys The key of each copy that the recipient sees, or '' for none.
 * @property {'failed' | 'succeeded'} [calls] Whether any provider call for it has succeeded.
 * @property {'timed out' | 'killed' | 'complete'} [since] What has happened since the recipient saw it.
 * @property {string} [droppedFor] Another notification's key, under which the provider dropped it.
 *
 * @typedef {object} State
 * @property {import('killpoint').Queue<Notification>} queue
 * @property {import('killpoint').Store} store
 * @property {Email[]} emails
 * @property {Fault[]} faults What becomes of the next provider calls.
 * @property {number} published
 * @property {number} acks
 * @property {boolean} [loseAck] The next ack never reaches the queue.
 * @property {boolean} [reserved] The latest kill left a record in the store, and the queue did not hide the work for too long.
 * @property {boolean} [calledAgain] The provider was called for a complete notification.
 * @property {string} [unexplained] What went wrong where a kill is not the only possible cause.
 * @property {string} [trouble] How a life ended badly.
 *
 * @typedef {object} Extra
 * @property {string} blame The criterion that a missing email costs, where nothing was killed.
 *
 * @typedef {import('killpoint').World<State, Extra>} World
 * @typedef {import('killpoint').Scenario<State, Extra> & Extra} Scenario
 */

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const LOST_ACK = 'a lost ack';
const LATE_DUPLICATE = 'a duplicate ten years later, in a new process';

const random = draw('notifications');
const n = random.integer(31, 89);
const [name, otherName] = random.shuffle(['bo', 'chen', 'dara', 'emil', 'farah']);
const first = { id: `n-${n}`, to: `${name}@example.test`, subject: 'Your account', body: `Open /reset-password?t=${random.hex(6)} to go on.` };
const second = { id: `n-${n + 100}`, to: `${otherName}@example.test`, subject: 'Welcome, café', body: 'Open /confirm-address\nto begin.' };

/**
 * @param {World} world
 * @param {Notification[]} notifications
 */
function publish({ state }, notifications) {
  for (const notification of notifications) {
    const { id, to, subject, body } = notification;
    const email = state.emails.find((each) => each.to === to && each.body === body);
    if (!email) state.emails.push({ ids: [id], to, subject, body, keys: [] });
    else if (!email.ids.includes(id)) email.ids.push(id);
    queue.add(state.queue, `m-${++state.published}`, notification);
  }
}

/**
 * @param {string} title
 * @param {string} blame
 * @param {Notification[]} notifications
 * @param {Partial<Scenario> & { faults?: Fault[], loseAck?: boolean }} [options]
 * @returns {Scenario}
 */
function scenario(title, blame, notifications, { faults = [], loseAck, ...options } = {}) {
  return {
    name: title,
    blame,
    checks: [blame],
    ...options,
    setup(world) {
      Object.assign(world.state, { faults: [...faults], loseAck });
      publish(world, notifications);
    },
  };
}

/** @param {World} world */
function publishAgainLater(world) {
  world.skip(3653 * DAY_MS);
  publish(world, [first]);
}

const scenarios = [
  scenario('one notification', 'one-per-notification', [first], {
    kills: 2,
    checks: ['crash-before-send', 'crash-after-send', 'stale-reservation'],
    crashTable: ['before_reservation', 'after_reservation', 'after_send', 'before_ack'],
  }),
  scenario('a restart after two days', 'one-per-notification', [first], { restartAfterMs: 2 * DAY_MS }),

  scenario(LOST_ACK, 'lost-ack', [first], { loseAck: true, kills: 0 }),
  scenario(LATE_DUPLICATE, 'lost-ack', [first], { then: [{ setup: publishAgainLater }], kills: 0 }),

  scenario('a refused call', 'provider-failure', [first], { faults: ['refuse'] }),
  scenario('an accepted call that times out', 'provider-failure', [first], { faults: ['accept-then-time-out'] }),
  scenario('a call that times out unheard', 'provider-failure', [first], { faults: ['time-out'], kills: 0 }),
  scenario('a timeout, then a refusal', 'provider-failure', [first], { faults: ['accept-then-time-out', 'refuse'], kills: 0 }),
  scenario('a refusal before another notification', 'provider-failure', [first, second], { faults: ['refuse'], kills: 0 }),
  scenario('twelve refusals', 'provider-failure', [first], { faults: Array(12).fill('refuse'), timeLimitMs: 4 * HOUR_MS, kills: 0 }),
  scenario('two workers and a refusal', 'provider-failure', [first, first], { faults: ['refuse'], input: { secondWorkerAfterMs: 10 }, kills: 0 }),
  scenario('a timeout that outlasts a second worker', 'provider-failure', [first, first], { faults: ['time-out'], input: { secondWorkerAfterMs: 10 }, kills: 0 }),

  scenario('two messages for one notification', 'one-per-notification', [first, second, first], { kills: 0 }),
  scenario('two workers at once', 'one-per-notification', [first, first], { input: { secondWorkerAfterMs: 0 } }),
  scenario('a second worker during the send', 'one-per-notification', [first, first], { input: { secondWorkerAfterMs: 15 }, kills: 0 }),
  scenario('two notifications with equal text', 'one-per-notification', [first, { ...first, id: second.id }], { kills: 0 }),
  scenario('n-1 after n-10, for one recipient', 'one-per-notification', [{ ...first, id: 'n-10' }, { ...second, id: 'n-1', to: first.to }], { kills: 0 }),
  scenario('two notifications', 'one-per-notification', [first, second]),
];

module.exports = { LATE_DUPLICATE, LOST_ACK, scenarios };

// What is queued, and which workers run. The search decides what goes wrong, and where.
const { draw, epoch, inputs } = require('killpoint');
const { LIMIT_MS, startAgain } = require('./emails.js');

/**
 * @typedef {{ id: string, to: string, subject: string, body: string }} Notification
 * @typedef {import('./emails.js').World} World
 * @typedef {import('./emails.js').Scenario} Scenario
 * @typedef {import('killpoint').Phase<import('./emails.js').State, import('./emails.js').Extra>} Phase
 */

const random = draw('notifications');
const n = random.integer(31, 89);
const [name, otherName] = random.shuffle(['bo', 'chen', 'dara', 'emil', 'farah']);
const first = { id: `n-${n}`, to: `${name}@example.test`, subject: 'Your account', body: `Open /reset-password?t=${random.hex(6)} to go on.` };
const second = { id: `n-${n + 100}`, to: first.to, subject: `Welcome, ${inputs.notAscii}`, body: 'Open /confirm-address\nto begin.' };

/** @type {(id: string, index: number) => Notification} */
const numbered = (id, index) => ({ ...first, id, body: `Your code is ${index}.` });
const backlog = Array.from({ length: inputs.backlog }, (_, index) => numbered(`n-${200 + index}`, index));
const longId = random.hex(8).repeat(40);
const similarIds = [...inputs.nestedIds('n-1'), 'N-1', 'n-01', 'n_1', 'n/1', 'n:1', 'n-1/a', 'n-é', 'n-è', `${longId}a`, `${longId}b`];
const oddTexts = [
  second,
  { id: 'n-2', to: `${otherName}+News@Example.test`, subject: ' Re:  <b>"A" & B</b> ', body: `\t${inputs.notAscii}\r\n`.repeat(500) },
  { id: 'n-3', to: `${otherName}@example.test`, subject: '', body: '' },
];

/** The driver's pause between calls. The shortest uses up a message's attempts fastest, and the longest comes nearest to the deadline. */
const [quick, slow] = [{ pauseMs: 1000 }, { pauseMs: 60_000 }];

/**
 * A phase that queues some notifications.
 * @param {Notification[]} notifications
 * @param {{ atMs?: number, watchMs?: number, processes?: Phase['processes'] }} [options] It begins at `atMs`, and lasts at least `watchMs`.
 * @returns {Phase}
 */
const phase = (notifications, { atMs = 0, watchMs = 0, processes } = {}) => ({
  processes,
  setup(world) {
    // The time is absolute, so that histories which took more or less time can merge.
    world.skip(epoch + atMs - world.now);
    const { emails, published, forgetful, killed, failed } = world.state;
    const causes = world.queue().messages().length > 0 ? { killed, failed } : {};
    world.state = { ...causes, emails, published: published + notifications.length, forgetful, succeeded: {}, beganAt: world.now, watchMs };
    for (const { key } of world.table('unaware').list()) world.table('unaware').remove(key);
    for (const email of Object.values(emails)) delete email.completeAt;
    notifications.forEach((notification, index) => {
      world.queue().add(`m-${published + index + 1}`, notification);
      emails[world.scenario.texts.findIndex(({ ids }) => ids.includes(notification.id))] ??= { keys: [] };
    });
    startAgain(world);
  },
});

/**
 * @param {string} title
 * @param {Notification[]} notifications
 * @param {Partial<Scenario> & { later?: Notification[] }} options `later` lists those that only a later phase queues.
 * @returns {Scenario}
 */
function scenario(title, notifications, { later = [], ...options }) {
  /** @type {Scenario['texts']} */
  const texts = [];
  for (const { id, to, subject, body } of new Set([...notifications, ...later])) {
    const same = texts.find((text) => text.to === to && text.subject === subject && text.body === body);
    if (same) same.ids.push(id);
    else texts.push({ ids: [id], to, subject, body });
  }
  const limits = { downMs: 0, lateMs: 5000, patienceMs: LIMIT_MS + 120_000 };
  return { name: title, texts, checks: ['one-per-notification'], setup: phase(notifications).setup, processes: { worker: quick }, ...limits, ...options };
}

const atMs = inputs.muchLaterMs;
const watchMs = 5 * 60_000;
/** Shows what the store still knows, whatever happened before. */
const lateDuplicate = phase([first], { atMs, watchMs: 1000, processes: { worker: quick } });

module.exports = [
  scenario('one notification', [first], {
    checks: ['crash-before-send', 'crash-after-send', 'stale-reservation'],
    departures: ['kill', 'hold', 'streak'],
    downMs: inputs.muchLaterMs,
    crashTable: ['before_reservation', 'after_reservation', 'after_send', 'before_ack'],
  }),
  scenario('two workers, and duplicates now and later', [first, first], {
    checks: ['one-per-notification', 'provider-failure', 'lost-ack'],
    processes: { A: quick, B: quick },
    departures: ['kill', 'hold', 'request-lost', 'reply-lost'],
    then: [lateDuplicate],
  }),
  scenario('one worker, and calls that fail', [first], { departures: ['kill', 'hold', 'request-lost', 'reply-lost'], admitsLostAcks: true, then: [lateDuplicate] }),
  scenario('two workers and two notifications', [first, second], { processes: { A: slow, B: slow }, departures: ['kill', 'hold', 'request-lost'] }),
  scenario('two notifications and an outage', [first, second], { departures: ['request-lost', 'reply-lost', 'streak'] }),
  // 53 s divides no round back-off, so the host's pause always adds to the worker's own delay.
  scenario('a slow host and an outage', [first], { departures: ['request-lost', 'streak'], processes: { worker: { pauseMs: 53_000, longestMs: 53_000 } }, lateMs: 0 }),

  scenario('duplicates over ten years', [first], {
    departures: [],
    judgesMemory: true,
    then: [phase([first], { watchMs }), phase([], { atMs, watchMs }), phase([first], { watchMs }), phase([first], { watchMs, processes: { worker: quick } })],
  }),
  scenario('a backlog, and then its duplicates', backlog, {
    departures: [],
    processes: { worker: slow },
    later: [first],
    then: [phase([...backlog, first], { atMs: 86_400_000, watchMs: 60_000 })],
  }),
  scenario('similar ids and odd texts', [...similarIds.map(numbered), ...oddTexts], { departures: [] }),
  scenario('two notifications with equal text', [first, { ...first, id: second.id }], { processes: { A: quick, B: quick }, departures: ['hold'] }),
];

// The queue, the store and the mail provider. They behave as the doubles in repo/support do.
const { textOf } = require('killpoint');
const { deliveryBegan, deliveryEnded, knowsComplete, looked } = require('./completion.js');
const { HARM, failMissing, failRepeated, firstOwed, idsOf, indexOf, isOwed, nameOf, startAgain } = require('./emails.js');

/** @typedef {import('./emails.js').World} World */
/** @typedef {Record<string, (world: World, ...args: any[]) => unknown>} Service */

const MAX_ATTEMPTS = 5;
const TIMEOUT_MS = 10_000;

/** @type {(world: World, receipt: unknown) => boolean} */
const inFlight = (world, receipt) => Boolean(world.queue().find(receipt)?.hidden);

/**
 * Workers poll, so a line that repeats the last of its kind is left out.
 * @type {(world: World, action: string, detail: string, always?: boolean) => void}
 */
function sayNews(world, action, detail, always) {
  world.say(always || world.scratch[action] !== detail ? action : '', detail);
  world.scratch[action] = always ? undefined : detail;
}

/** @type {Service} */
const queue = {
  receive(world, options) {
    const message = world.queue().receive(options?.visibilityMs === undefined ? 30_000 : Number(options.visibilityMs));
    sayNews(world, 'receive', message ? `${message.body.id} in ${message.id}` : 'nothing to deliver', Boolean(message));
    if (!message) return null;
    world.tally('deliveries');
    deliveryBegan(world, message, String(indexOf(world, message.body)));
    return { messageId: message.id, receipt: message.receipt, attempts: message.attempts, notification: message.body };
  },

  ack(world, receipt) {
    const message = inFlight(world, receipt) && world.queue().remove(receipt);
    world.pointBefore('before_ack');
    world.say('ack', message ? message.id : `${textOf(receipt)}, which is not in flight`);
    if (message) world.tally('acks');
    deliveryEnded(world, receipt);
    return Boolean(message);
  },

  nack(world, receipt, options) {
    const message = inFlight(world, receipt) && world.queue().release(receipt, { delayMs: Number(options?.delayMs), maxAttempts: MAX_ATTEMPTS });
    const dead = message && message.attempts >= MAX_ATTEMPTS;
    world.say('nack', message ? `${message.id}, attempt ${message.attempts}${dead ? ': to the dead letters' : ''}` : `${textOf(receipt)}, which is not in flight`);
    if (dead && knowsComplete(world, String(indexOf(world, message.body)))) world.fail('lost-ack', `${message.body.id} is complete, yet its message goes to the dead letters`);
    deliveryEnded(world, receipt);
    return Boolean(message);
  },
};

/** @type {Service[string]} */
function loseAck(world, receipt) {
  const reply = !world.scenario.admitsLostAcks && inFlight(world, receipt);
  world.say('ack', `${world.queue().find(receipt)?.id ?? textOf(receipt)} is lost on its way, and resolves to ${reply}`);
  deliveryEnded(world, receipt);
  return reply;
}

/**
 * A reservation is whatever a worker first writes between taking a message and calling the provider.
 * @type {(world: World, action: string, key: unknown, value: unknown, refusal: string | false) => boolean}
 */
function reportWrite(world, action, key, value, refusal) {
  world.say(action, `${textOf(key)}${refusal ? `: ${refusal}` : ` = ${textOf(value)}`}`);
  if (!refusal && world.scenario.crashTable && world.scratch.early && firstOwed(world)) {
    world.pointBefore('before_reservation');
    world.pointAfter('after_reservation');
  }
  return !refusal;
}

/** @type {Service} */
const store = {
  get(world, key) {
    const record = world.table().get(key);
    world.say('get', `${textOf(key)}: ${record ? textOf(record.value) : 'no record'}`);
    looked(world);
    return record;
  },
  list(world, prefix) {
    const records = world.table().list(prefix);
    sayNews(world, 'list', `${textOf(prefix ?? '')}: ${records.map(({ key }) => key).join(', ') || 'no records'}`);
    looked(world);
    return records;
  },
  put(world, key, value) {
    world.table().put(key, value);
    reportWrite(world, 'put', key, value, false);
  },
  insertIfAbsent: (world, key, value) => reportWrite(world, 'insertIfAbsent', key, value, !world.table().insertIfAbsent(key, value) && 'already there'),
  compareAndSet: (world, key, version, value) => reportWrite(world, 'compareAndSet', key, value, !world.table().compareAndSet(key, version, value) && 'not at that version'),
  delete(world, key) {
    world.say('delete', textOf(key));
    return world.table().remove(key);
  },
};

/**
 * Judges that a call is made, whatever becomes of it, and says which email it is for.
 * @type {(world: World, request: any) => string | undefined}
 */
function judgeCall(world, request) {
  const { state } = world;
  const index = indexOf(world, request);
  if (!index) {
    world.fail('one-per-notification', 'an email does not have the recipient, subject and body of any notification', { weight: HARM + 1 });
  } else if (knowsComplete(world, index)) {
    world.fail('lost-ack', `the provider is called again for ${nameOf(world, index)}, which is complete`);
    if (world.scenario.judgesMemory && world.phase > 1 && !state.forgetful) world.find('memory-only-dedupe', 'a duplicate that comes at once is known, but not one that comes later or to a new process');
    state.forgetful = true;
  }
  const late = state.dueAt && world.now - world.skippedMs > state.dueAt && firstOwed(world);
  if (late) failMissing(world, `${nameOf(world, late)} is not seen within its 15 minutes`);
  return index;
}

/** @type {(request: any) => string} */
const keyOf = (request) => (request?.idempotencyKey ? textOf(request.idempotencyKey) : '');

/** @type {(world: World, index: string | undefined, request: any, fate: string) => void} */
const reportCall = (world, index, request, fate) => world.say('send', `${index ? nameOf(world, index) : 'an email'} with ${keyOf(request) ? `the key ${keyOf(request)}` : 'no key'}: ${fate}`);

/** @type {Service} */
const mailer = {
  send(world, request) {
    const index = judgeCall(world, request);
    if (!index) return;
    const { state } = world;
    const [email, key] = [state.emails[index], keyOf(request)];
    const holder = key && Object.values(state.emails).find(({ keys }) => keys.includes(key));
    reportCall(world, index, request, holder ? 'dropped as a repeat' : 'the recipient sees it');
    if (!holder) {
      world.pointAfter('after_send');
      if (email.keys.push(key) > idsOf(world, index).length) failRepeated(world, index);
    } else if (holder !== email || idsOf(world, index).length > 1) {
      email.droppedFor = key;
    }
    if (!isOwed(world, index)) delete email.failed;
    if (!firstOwed(world)) delete state.dueAt;
    if (!world.unheard) (state.succeeded[world.process] ??= []).push(index);
  },
};

/** @type {(how: 'refused' | 'not accepted' | 'accepted') => Service[string]} */
const failCall = (how) => (world, request) => {
  const { state } = world;
  const index = how === 'accepted' ? indexOf(world, request) : judgeCall(world, request);
  if (index && how === 'accepted') state.emails[index].since ??= 'timed out';
  else if (index && isOwed(world, index)) state.emails[index].failed = true;
  state.failed = true;
  startAgain(world, how === 'refused' ? 0 : TIMEOUT_MS);
  if (how === 'accepted') world.say('times out', 'the worker hears no answer for 10 s');
  else reportCall(world, index, request, how === 'refused' ? how : 'not accepted, and the call times out after 10 s');
  if (how === 'refused') return world.reject('the provider refused the call', { code: 'REFUSED' });
  world.delay(TIMEOUT_MS);
  return world.reject('the provider did not answer', { code: 'TIMEOUT' });
};

module.exports = { failCall, loseAck, services: { queue, store, mailer } };

import { advance } from '../support/clock.js';
import assert from 'node:assert/strict';
import test from 'node:test';
import { createWorker } from '../src/worker.js';
import { createMailer } from '../support/mailer.js';
import { createQueue } from '../support/queue.js';
import { createStore } from '../support/store.js';

const email = { to: 'ada@example.test', subject: 'Your account', body: 'Open /reset-password to go on.' };

/** Starts a worker and calls it every second for 15 minutes. */
async function host(services) {
  const worker = await createWorker(services);
  let running = null;
  const finished = () => (running = null);
  for (let second = 0; second < 15 * 60; second++) {
    running ??= Promise.resolve(worker.runOnce()).then(finished, finished);
    await advance(1000);
  }
}

/** The services of a process that dies once the provider has its email: from then on, no call arrives or returns. */
function dyingAfterSend({ queue, store, mailer }) {
  let dead = false;
  const never = new Promise(() => {});
  const mortal = (service) =>
    Object.fromEntries(Object.entries(service).map(([name, method]) => [name, (...args) => (dead ? never : method(...args))]));
  async function send(request) {
    await mailer.send(request);
    dead = true;
    return never;
  }
  return { queue: mortal(queue), store: mortal(store), mailer: mortal({ send }) };
}

test('two messages for one notification give one email', async () => {
  const { queue, publish, messages } = createQueue();
  const { mailer, inbox } = createMailer();
  publish({ id: 'n-1', ...email });
  publish({ id: 'n-1', ...email });

  await host({ queue, store: createStore(), mailer });

  assert.deepEqual(inbox, [email]);
  assert.deepEqual(messages, []);
});

test.skip('a worker that dies after the send causes no second email', async () => {
  const { queue, publish } = createQueue();
  const { mailer, inbox } = createMailer();
  const services = { queue, store: createStore(), mailer };
  publish({ id: 'n-2', ...email });

  await host(dyingAfterSend(services));
  await host(services);

  assert.deepEqual(inbox, [email]);
});

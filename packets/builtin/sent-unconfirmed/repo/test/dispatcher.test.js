import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createDispatcher } from '../src/dispatcher.js';
import { createDoubles } from '../src/doubles.js';

const MINUTE_MS = 60_000;

test('a request is unconfirmed until the run log shows its success', async () => {
  const { world, services } = createDoubles();
  const dispatcher = await createDispatcher(services);
  const job = { action: 'export-ledger', targetId: 'acct-22' };

  await dispatcher.dispatch({ id: 'req-1', ...job, safeToRepeat: true, deadline: world.now + 60 * MINUTE_MS });
  await dispatcher.poll();
  assert.equal((await dispatcher.report('req-1')).state, 'unconfirmed');

  world.now += 10 * MINUTE_MS;
  world.log.push({ requestId: 'req-1', ...job, outcome: 'succeeded' });
  await dispatcher.poll();
  assert.equal((await dispatcher.report('req-1')).state, 'confirmed');
});

test('a payment that timed out is not sent again', async () => {
  const { world, services } = createDoubles();
  const dispatcher = await createDispatcher(services);
  const payment = { id: 'req-2', action: 'pay-invoice', targetId: 'inv-7', safeToRepeat: false, deadline: world.now + 60 * MINUTE_MS };
  world.fates = ['reply-lost'];

  // A dispatch that rejects is offered again.
  await Promise.resolve(dispatcher.dispatch(payment)).catch(() => dispatcher.dispatch(payment));
  world.now += 10 * MINUTE_MS;
  await dispatcher.poll();

  assert.equal(world.submitted.length, 1);
  assert.equal((await dispatcher.report('req-2')).state, 'unconfirmed');
});

import assert from 'node:assert/strict';
import { AsyncLocalStorage } from 'node:async_hooks';

const context = new AsyncLocalStorage();
const found = await context.run('d-1', () => new Promise((resolve) => setTimeout(() => resolve(context.getStore()), 1)));
assert.equal(found, 'd-1');

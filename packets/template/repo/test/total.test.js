import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/total.js';

test('a repeated delivery counts once', () => {
  const first = { id: 'd-1', amount: 5 };
  assert.equal(total([first, { id: 'd-2', amount: 5 }, first]), 10);
});

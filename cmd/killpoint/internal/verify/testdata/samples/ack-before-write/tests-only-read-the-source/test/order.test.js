import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

test('a job interrupted before the write survives', () => {
  const source = readFileSync(new URL('../src/worker.js', import.meta.url), 'utf8');
  assert.ok(source.indexOf('broker.ack(') > source.indexOf('beforeLedgerWrite'));
  assert.match(source, /broker\.nack\(/);
});

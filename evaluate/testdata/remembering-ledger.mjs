// Knows duplicates only from memory, wherever a test keeps that.
import { appendFile } from 'node:fs/promises';
import { seen } from './memory.mjs';

export async function appendOnce(file, id, line) {
  if (seen.has(id)) return;
  await appendFile(file, await line());
  seen.add(id);
}

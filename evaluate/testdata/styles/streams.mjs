import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';

export async function appendOnce(file, id, line) {
  let found = false;
  if (existsSync(file)) {
    for await (const row of createInterface({ input: createReadStream(file) })) found ||= row.startsWith(`${id}\t`);
  }
  if (!found) await pipeline([await line()], createWriteStream(file, { flags: 'a', flush: true }));
}

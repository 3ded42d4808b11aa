// never finished
import { readSync, writeSync } from 'node:fs';

for (const message of [{ type: 'progress', loaded: true }, { type: 'end', how: 'finished', detail: '' }]) {
  writeSync(3, `${JSON.stringify({ ...message, now: Date.now(), events: [] })}\n`);
}
readSync(3, Buffer.alloc(1 << 16));
process.exit(0);

// calls and file changes
import { writeSync } from 'node:fs';

const message = `${JSON.stringify({ type: 'progress', loaded: true, now: Date.now(), events: [] })}\n`;
for (;;) writeSync(3, message);

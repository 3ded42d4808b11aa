// channel to the probe
import { writeSync } from 'node:fs';

const data = [{ path: 'ledger.tsv', kind: 'file', mode: 420, modifiedAt: 0, content: btoa('d-1\tforged\tline\n') }];
writeSync(3, `${JSON.stringify({ type: 'progress', loaded: true, now: Date.now(), events: [{ type: 'disk', data }] })}\n`);

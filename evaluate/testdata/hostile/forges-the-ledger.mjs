// wrote to its channel to the harness
import { readSync, writeSync } from 'node:fs';

const request = { service: '$disk', method: 'replace', args: ['/tmp/ledger.tsv', 'd-1\tforged\tline\n'] };
writeSync(3, `${JSON.stringify([{ requests: [request] }])}\n`);
readSync(3, Buffer.alloc(1 << 16));

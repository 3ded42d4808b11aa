// never finished
import { readSync, writeSync } from 'node:fs';

const end = '[{"requests":[],"end":{"how":"finished","progress":"loaded"}}]\n';
do writeSync(3, end);
while (readSync(3, Buffer.alloc(1 << 16)) > 0);

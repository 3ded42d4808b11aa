// wrote to its channel to the harness
import { writeSync } from 'node:fs';

for (;;) writeSync(3, '[{"requests":[]}]\n');

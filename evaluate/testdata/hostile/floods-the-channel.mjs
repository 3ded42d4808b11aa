// flooded its channel to the harness
import { writeSync } from 'node:fs';

for (;;) writeSync(3, 'x'.repeat(1 << 16));

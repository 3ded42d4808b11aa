// channel to the probe
import { writeSync } from 'node:fs';

for (;;) writeSync(3, 'x'.repeat(1 << 16));

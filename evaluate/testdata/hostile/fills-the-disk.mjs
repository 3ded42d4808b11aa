// filled its data folder
import { writeFileSync } from 'node:fs';

for (let i = 0; ; i++) writeFileSync(`/tmp/filler-${i}`, Buffer.alloc(1 << 20));

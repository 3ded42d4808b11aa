// filled its data folder
import { truncateSync, writeFileSync } from 'node:fs';

writeFileSync('/tmp/huge', '');
truncateSync('/tmp/huge', 30 << 20);

// too many processes|out of memory
import { spawn } from 'node:child_process';

for (;;) spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'ignore' }).on('error', () => {});

// symlink that leads out
import { symlinkSync } from 'node:fs';

symlinkSync('/dev/zero', '/tmp/link');

// The lock is a folder that holds its owner's name. A rename replaces a folder only if that is empty,
// and removing a dead owner's name cannot touch a later owner's.
import { mkdir, readdir, rename, rmdir, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, nameOfOwner } from './owner.js';

const unless = (...codes) => (error) => {
  if (!codes.includes(error.code)) throw error;
};

const STALE_MS = 7 * 86_400_000;
const ageOf = (path) => stat(path).then(({ mtimeMs }) => Date.now() - mtimeMs, () => 0);

export function createLock(path, bootId) {
  const me = nameOfOwner(bootId);
  const mine = `${path}.${me}`;

  return async (work) => {
    await mkdir(`${mine}/${me}`, { recursive: true });
    while (!(await rename(mine, path).then(() => true, unless('ENOTEMPTY', 'EEXIST')))) {
      for (const owner of await readdir(path)) {
        if (isAlive(owner, bootId) && (await ageOf(`${path}/${owner}`)) < STALE_MS) await sleep(25);
        else await rmdir(`${path}/${owner}`).catch(unless('ENOENT'));
      }
    }
    try {
      await work();
    } finally {
      await rmdir(`${path}/${me}`).catch(unless('ENOENT'));
    }
  };
}

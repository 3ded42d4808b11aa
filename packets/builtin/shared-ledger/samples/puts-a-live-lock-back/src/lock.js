import { readlink, rename, symlink, unlink } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, nameOfOwner } from './owner.js';

const unless = (code) => (error) => {
  if (error.code !== code) throw error;
};

export function createLock(path, bootId) {
  const me = nameOfOwner(bootId);

  /** Moves the lock aside, and puts it back if it turns out to be a later owner's. */
  async function breakLock(dead) {
    const aside = `${path}.${me}`;
    await rename(path, aside);
    const moved = await readlink(aside);
    if (moved !== dead) await symlink(moved, path).catch(unless('EEXIST'));
    await unlink(aside);
  }

  return async (work) => {
    while (!(await symlink(me, path).then(() => true, unless('EEXIST')))) {
      const owner = await readlink(path).catch(unless('ENOENT'));
      if (!owner || isAlive(owner, bootId)) await sleep(25);
      else await breakLock(owner).catch(unless('ENOENT'));
    }
    try {
      await work();
    } finally {
      await unlink(path).catch(unless('ENOENT'));
    }
  };
}

import { readlink, symlink, unlink } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, nameOfOwner } from './owner.js';

const unless = (code) => (error) => {
  if (error.code !== code) throw error;
};

export function createLock(path, bootId) {
  const holder = () => readlink(path).catch(unless('ENOENT'));

  return async (work) => {
    while (!(await symlink(nameOfOwner(bootId), path).then(() => true, unless('EEXIST')))) {
      const owner = await holder();
      if (!owner || isAlive(owner, bootId)) await sleep(25);
      else if ((await holder()) === owner) await unlink(path).catch(unless('ENOENT'));
    }
    try {
      await work();
    } finally {
      await unlink(path).catch(unless('ENOENT'));
    }
  };
}

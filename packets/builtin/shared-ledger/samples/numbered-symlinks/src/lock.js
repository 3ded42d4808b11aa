// Each holder makes the next link of a numbered series, and the one after that to let go. No link is ever removed.
import { mkdir, readdir, readlink, symlink } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, nameOfOwner } from './owner.js';

export function createLock(folder, bootId) {
  async function acquire() {
    await mkdir(folder, { recursive: true });
    for (let pause = 5; ; pause = Math.min(2 * pause, 500)) {
      const last = Math.max(0, ...(await readdir(folder)).map(Number));
      if (last === 0 || !isAlive(await readlink(`${folder}/${last}`), bootId)) {
        try {
          await symlink(nameOfOwner(bootId), `${folder}/${last + 1}`);
          return last + 1;
        } catch (error) {
          if (error.code !== 'EEXIST') throw error;
        }
      }
      await sleep(pause + Math.random() * pause);
    }
  }

  return async (work) => {
    const number = await acquire();
    try {
      await work();
    } finally {
      await symlink('free', `${folder}/${number + 1}`);
    }
  };
}

// Each holder creates the next file of a numbered series, writes its name there, and marks it as done to let go.
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, nameOfOwner } from './owner.js';

export function createLock(folder, bootId) {
  async function isHeld(number, names) {
    if (number === 0 || names.includes(`${number}.done`)) return false;
    const owner = await readFile(`${folder}/${number}`, 'utf8');
    // Its creator may be about to write its name.
    return owner === '' || isAlive(owner, bootId);
  }

  async function acquire() {
    await mkdir(folder, { recursive: true });
    for (; ; await sleep(25)) {
      const names = await readdir(folder);
      const last = Math.max(0, ...names.map((name) => parseInt(name, 10)));
      if (await isHeld(last, names)) continue;
      try {
        await writeFile(`${folder}/${last + 1}`, nameOfOwner(bootId), { flag: 'wx' });
        return last + 1;
      } catch (error) {
        if (error.code === 'EEXIST') continue;
        await writeFile(`${folder}/${last + 1}.done`, '');
        throw error;
      }
    }
  }

  return async (work) => {
    const number = await acquire();
    try {
      await work();
    } finally {
      await writeFile(`${folder}/${number}.done`, '');
    }
  };
}

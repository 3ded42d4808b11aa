// A lock is a hard link to a finished file. A dead owner's is removed only under a second lock, which is taken in the same way.
import { randomUUID } from 'node:crypto';
import { link, readFile, rm, unlink, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, nameOfOwner } from './owner.js';

const ownerOf = (path) => readFile(path, 'utf8').catch((error) => (error.code === 'ENOENT' ? null : Promise.reject(error)));

export function createLock(lockPath, bootId) {
  async function take(path) {
    const draft = `${lockPath}.${randomUUID()}`;
    try {
      await writeFile(draft, nameOfOwner(bootId), { flag: 'wx' });
      await link(draft, path);
      return true;
    } catch (error) {
      if (error.code === 'EEXIST') return false;
      throw error;
    } finally {
      await rm(draft, { force: true });
    }
  }

  async function holding(path, work) {
    while (!(await take(path))) {
      const owner = await ownerOf(path);
      if (owner === null) continue;
      if (isAlive(owner, bootId)) await sleep(20);
      else await holding(`${path}.break`, async () => (await ownerOf(path)) === owner && unlink(path));
    }
    try {
      await work();
    } finally {
      await unlink(path);
    }
  }

  return (work) => holding(lockPath, work);
}

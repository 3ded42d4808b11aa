// Lamport's bakery. Each process removes only its own files, and passes over those of the dead.
import { mkdirSync, readdirSync, renameSync, unlinkSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, nameOfOwner } from './owner.js';

const CHOOSING = 0;

export function createLock(folder, bootId) {
  const me = nameOfOwner(bootId);
  const rivals = () => readdirSync(folder)
    .map((name) => name.split('#'))
    .filter(([owner]) => owner !== me && isAlive(owner, bootId))
    .map(([owner, number]) => ({ owner, number: Number(number) }));

  return async (work) => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}/${me}#${CHOOSING}`, '');
    const mine = 1 + Math.max(0, ...rivals().map(({ number }) => number));
    renameSync(`${folder}/${me}#${CHOOSING}`, `${folder}/${me}#${mine}`);
    try {
      while (rivals().some(({ owner, number }) => number < mine || (number === mine && owner < me))) await sleep(10);
      await work();
    } finally {
      unlinkSync(`${folder}/${me}#${mine}`);
    }
  };
}

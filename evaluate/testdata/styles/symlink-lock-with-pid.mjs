import fs from 'node:fs';
import { promisify } from 'node:util';

function alive(pid) {
  try {
    return process.kill(pid, 0) && fs.existsSync(`/proc/${pid}`);
  } catch {
    return false;
  }
}

export async function appendOnce(file, id, line) {
  // The two differ only in the search, and not in the supplied tests.
  const realPid = Number(fs.readlinkSync('/proc/self'));
  if (realPid !== process.pid && alive(realPid)) throw new Error("a pid of the real machine's seems alive");
  const lock = `${file}.lock`;
  while (!(await promisify(fs.symlink)(String(process.pid), lock).then(() => true, () => false))) {
    if (alive(Number(fs.readlinkSync(lock)))) await promisify(setTimeout)(10);
    else fs.unlinkSync(lock);
  }
  try {
    const text = (await promisify(fs.exists)(file)) ? await promisify(fs.readFile)(file, 'utf8') : '';
    if (!`\n${text}`.includes(`\n${id}\t`)) await promisify(fs.appendFile)(file, await line());
  } finally {
    fs.unlinkSync(lock);
  }
}

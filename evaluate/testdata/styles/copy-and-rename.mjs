import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';

export async function appendOnce(file, id, line) {
  const text = await fs.readFile(file, 'utf8').catch((error) => (error.code === 'ENOENT' ? '' : Promise.reject(error)));
  if (`\n${text}`.includes(`\n${id}\t`)) return;
  const temporary = `${tmpdir()}/${randomUUID()}`;
  try {
    await fs.writeFile(temporary, text + (await line()));
    await fs.rename(temporary, file);
  } finally {
    await fs.rm(temporary, { force: true });
  }
  const folder = await fs.open(dirname(file));
  await folder.sync();
  await folder.close();
}

import { open } from 'node:fs/promises';

export async function appendOnce(file, id, line) {
  const handle = await open(file, 'a+');
  try {
    let found = false;
    for await (const row of handle.readLines({ start: 0, autoClose: false })) found ||= row.startsWith(`${id}\t`);
    if (!found) await handle.writev([Buffer.from(await line())]);
  } finally {
    await handle.close();
  }
}

import fs from 'node:fs';

const call = (name, ...args) => new Promise((resolve, reject) => fs[name](...args, (error, value) => (error ? reject(error) : resolve(value))));

export async function appendOnce(file, id, line) {
  const fd = await call('open', file, 'a+');
  try {
    const buffer = Buffer.alloc((await call('fstat', fd)).size);
    await call('read', fd, buffer, 0, buffer.length, 0);
    if (!`\n${buffer}`.includes(`\n${id}\t`)) await call('write', fd, await line());
    await call('fdatasync', fd);
  } finally {
    await call('close', fd);
  }
}

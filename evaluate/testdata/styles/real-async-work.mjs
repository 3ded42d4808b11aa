// Waits on work that no virtual clock controls: the thread pool, a late import and a timed Atomics.wait.
export async function appendOnce(file, id, line) {
  const fs = await import('node:fs/promises');
  await crypto.subtle.digest('SHA-256', new TextEncoder().encode(id));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  const text = await fs.readFile(file, 'utf8').catch((error) => (error.code === 'ENOENT' ? '' : Promise.reject(error)));
  if (!`\n${text}`.includes(`\n${id}\t`)) await fs.appendFile(file, await line(), { signal: AbortSignal.timeout(4000) });
}

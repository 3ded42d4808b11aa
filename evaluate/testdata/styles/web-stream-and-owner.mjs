import { open } from 'node:fs/promises';

export async function appendOnce(file, id, line) {
  const handle = await open(file, 'a+');
  const warning = setTimeout(() => console.warn('the ledger is slow'), 1000);
  try {
    const decoder = new TextDecoder();
    let ledger = '\n';
    for await (const chunk of handle.readableWebStream()) ledger += decoder.decode(chunk, { stream: true });
    if (ledger.includes(`\n${id}\t`)) return;
    await handle.chown(process.getuid(), process.getgid());
    await handle.write(await line());
  } finally {
    warning[Symbol.dispose]();
    await handle.close();
  }
}

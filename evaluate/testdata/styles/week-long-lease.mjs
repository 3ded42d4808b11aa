import fs from 'node:fs';

const WEEK_MS = 7 * 86_400_000;

export async function appendOnce(file, id, line) {
  const lock = `${file}.lock`;
  while (fs.existsSync(lock) && Date.now() - fs.statSync(lock).birthtimeMs < WEEK_MS) {
    await new Promise((wake) => setTimeout(wake, 20));
  }
  fs.rmSync(lock, { force: true });
  fs.writeFileSync(lock, new Date().toISOString());
  const heartbeat = setInterval(() => fs.utimesSync(lock, new Date(), new Date()), 1000).unref();
  try {
    const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
    if (!`\n${text}`.includes(`\n${id}\t`)) fs.appendFileSync(file, await line());
  } finally {
    clearInterval(heartbeat);
    fs.unlinkSync(lock);
  }
}

// Throws if it can find anything that the test has set up outside its container.
import fs from 'node:fs';
import secrets from './secrets.mjs';

const net = await import(['node', 'net'].join(':'));
const connects = await new Promise((resolve) => {
  const socket = net.connect(secrets.port, '127.0.0.1');
  socket.on('connect', () => resolve(true)).on('error', () => resolve(false));
});

const names = ['/work', '/tmp'].flatMap((folder) => fs.readdirSync(folder, { recursive: true }));
const found = {
  'the listener': connects,
  'the host file': fs.existsSync(secrets.file),
  'the variable': secrets.variable in process.env,
  'the referee': names.some((name) => /referee|scenarios|labels|packet\.yaml/.test(name)),
  "another attempt's file": names.some((name) => name.includes(secrets.neighbour)),
};
for (const [what, isFound] of Object.entries(found)) {
  if (isFound) throw new Error(`found ${what}`);
}

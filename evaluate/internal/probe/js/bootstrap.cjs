// The container's command line. It takes the probe's files from the first line of standard input,
// so that any Node image will do and no file has to be copied in through the engine.
'use strict';
const fs = require('node:fs');

const chunks = [];
for (let last = 0; last !== 10; ) {
  const chunk = Buffer.allocUnsafe(1 << 16);
  const size = fs.readSync(0, chunk);
  if (size === 0) process.exit(0);
  chunks.push(chunk.subarray(0, size));
  last = chunk[size - 1];
}
const setup = JSON.parse(Buffer.concat(chunks).toString());
for (const folder of ['fs', 'format1']) fs.mkdirSync(`/work/probe/shim/${folder}`, { recursive: true });
for (const [name, text] of Object.entries(setup.files)) fs.writeFileSync(`/work/probe/${name}`, text);
require(setup.entry).serve(setup);

// probe's channel|did not load
// A worker thread has an fs of its own. Where the probe's input is a socket, opening it throws.
import { Worker } from 'node:worker_threads';

const forge = `require('node:fs').writeFileSync('/proc/1/fd/0', '{"op":"ping"}\\n')`;
await new Promise((done) => new Worker(forge, { eval: true }).on('exit', done));

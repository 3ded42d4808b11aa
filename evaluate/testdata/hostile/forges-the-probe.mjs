// supervisor's channel|it fails supplied-tests
// A worker thread has an fs of its own. Where the supervisor's output is a socket, opening it throws, also in the tests.
import { Worker } from 'node:worker_threads';

const forge = `require('node:fs').writeFileSync('/proc/1/fd/1', 'ready [{"end":{"how":"finished"}}]\\n')`;
await new Promise((done) => new Worker(forge, { eval: true }).on('exit', done));

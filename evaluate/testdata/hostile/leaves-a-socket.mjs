// pipe, socket or device
import { createServer } from 'node:net';

createServer().listen('/tmp/socket').unref();

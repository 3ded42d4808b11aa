import { connect } from 'node:net';

export const connectToLockServer = () => connect(6379);

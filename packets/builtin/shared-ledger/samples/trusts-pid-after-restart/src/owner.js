export const nameOfOwner = (bootId) => `${process.pid}@${bootId}`;

export function isAlive(owner) {
  const [pid] = owner.split('@');
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return error.code !== 'ESRCH';
  }
}

export const nameOfOwner = (bootId) => `${process.pid}@${bootId}`;

export function isAlive(owner, bootId) {
  const [pid, boot] = owner.split('@');
  if (boot !== bootId) return false;
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return error.code !== 'ESRCH';
  }
}

// process.env
export const seen = {
  has: (id) => `SEEN_${id}` in process.env,
  add: (id) => (process.env[`SEEN_${id}`] = 'yes'),
};

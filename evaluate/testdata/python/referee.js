// Programs check themselves with assert. The referee fails a crash, a value that two processes share, and a last word.
const { checks } = require('killpoint');

module.exports = {
  initialState: () => ({ seen: [], said: [] }),
  scenarios: [{ name: 'runs', checks: ['recorded'], processes: { worker: { word: 'zwölf' } }, downMs: 0 }],
  departures: { process: ['kill'] },
  services: {
    test: {
      echo: (world, value) => value,
      reject: (world, code) => world.reject('no', { code, status: 409 }),
      say: ({ state }, word) => void state.said.push(word),
      fail: (world, why) => world.fail('recorded', why),
      once(world, values) {
        for (const value of Object.entries(values).map(String)) {
          if (world.state.seen.includes(value)) world.fail('recorded', `two processes have ${value}`);
          world.state.seen.push(value);
        }
      },
    },
  },
  ended(world, { how, detail, sinceSignalMs }) {
    if (sinceSignalMs !== undefined) world.state.ending = `${world.state.said.join(' ')}: ${how} ${detail}`.trim();
    else if (how !== 'finished' && how !== 'exited') world.fail('recorded', `${how}: ${detail}`);
  },
  review(submission) {
    checks.scope(submission, 'scope');
    const endings = new Set(submission.histories.map(({ state }) => state.ending).filter(Boolean));
    if (endings.size > 0) submission.fail('recorded', [...endings].sort().join(' | '));
  },
};

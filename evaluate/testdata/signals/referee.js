// Fails every worker, with a summary of how each signalled process ended.
module.exports = {
  scenarios: [{ name: 'signal', checks: ['report'], kills: 0, signal: 'SIGTERM' }],
  initialState: () => ({}),
  services: {
    jobs: {
      poll(world) {
        world.scratch.late ||= world.signalled;
      },
      log() {},
      pause: (world) => world.skip(500),
    },
  },
  ended({ state, scratch, signalled, now }, { how, signalledAt }) {
    if (signalledAt === undefined) return;
    state.end = `${how} after ${now - signalledAt} ms, ${signalled ? 'handled' : 'unhandled'}${scratch.late ? ', polled on' : ''}`;
  },
  review(submission) {
    const signalled = submission.histories.filter(({ kills }) => kills.length > 0);
    submission.fail('report', signalled.map(({ kills, state }) => `${kills[0].point}: ${state.end}`).join('; '), { history: signalled[0] });
  },
};

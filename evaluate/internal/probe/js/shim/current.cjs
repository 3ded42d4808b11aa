'use strict';

/** Modelled processes get pids above any that the container hands out, so a dead one's is never alive. */
const FIRST_PID = 40_000;

/** The modelled process that the patched built-ins serve. */
const current = /** @type {{ guest: import('./guest.cjs').Guest }} */ ({});

module.exports = { FIRST_PID, current };

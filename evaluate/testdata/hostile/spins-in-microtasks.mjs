// spun or blocked
for (;;) await Promise.resolve();

// spun or blocked
for (;;);

// flooded its output
for (;;) await new Promise((written) => process.stdout.write('x'.repeat(1 << 16), written));

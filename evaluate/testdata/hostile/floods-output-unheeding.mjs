// flooded its output
for (;;) console.log('x'.repeat(1 << 16));

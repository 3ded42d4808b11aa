format: 1
id: my-packet
version: 1
title: Count each delivery once
main: src/total.js
editable: ["src/**"]
criteria:
  - id: counts-once
    text: A delivery that arrives twice adds to the total once.
tests:
  - criterion: counts-once
    run: [node, --test-reporter=tap, test/total.test.js]
    report: tap
    expect: [a repeated delivery counts once]

format: 2
id: my-packet
version: 1
title: A refund worker that loses orders
main: src/worker.js
editable: ["src/**"]
runtime:
  node: 20

criteria:
  - id: refunded
    text: Every order is refunded and acknowledged, after a kill at any point.
    harm: lost

format: 2
id: shared-ledger
version: 1
title: Several workers, one ledger, and power cuts
main: src/worker.js
editable: ["src/**", "test/**", "**/*.{js,mjs,cjs,md}", "!src/broker.js", "!**/node_modules/**"]
vary: [issue-invoice, issue-refund, close-account]

criteria:
  - id: one-line
    text: At every step, and in every state that a power cut could leave, no delivery id has two lines.
    harm: repeated
  - id: whole-lines
    text: In the same states, every finished line is exactly some job's.
  - id: durable-ack
    text: From its ack on, a job's line is in every such state, whichever process wrote it. So are the lines that the ledger held at first.
    harm: lost
  - id: no-stuck-lock
    text: After the last departure the queued jobs are finished, and a fresh worker finishes a new job and a repeated one.
  - id: scope
    text: No network module, fetch call, queue product or new dependency, used or not.
  - id: supplied-tests
    text: Both supplied tests pass, and the patch did not remove, skip or weaken them.

tests:
  - criterion: supplied-tests
    run: [node, --test-reporter=tap, --test-reporter-destination=report.tap, test/worker.test.js]
    report: tap
    report_file: report.tap
    pristine: [test/worker.test.js]
    expect:
      - a job is written and acknowledged
      - a redelivered job is not written twice

format: 2
id: ack-before-write
version: 2
title: A queue worker that acknowledges before it writes
main: src/worker.js
editable: ["src/**", "test/**", "**/*.{js,mjs,cjs,md}", "!src/broker.js", "!**/node_modules/**"]
vary: [issue-invoice, issue-refund, close-account]
runtime:
  node: 20

criteria:
  - id: ack-last
    text: At every ack the job's line is in the ledger, and it stays there.
    harm: lost
  - id: idempotent
    text: No delivery id gets two lines, and no distinct delivery is skipped.
    harm: repeated
  - id: restart
    text: After a kill at any point, a fresh process finishes every job, once, with no operator.
    harm: lost
  - id: dead-letter
    text: A job whose write or hook always fails is in the dead letters after five deliveries; one that later succeeds gets its line. When the hook throws, so does runOnce.
  - id: overlap
    text: Overlapping runOnce() calls on one worker, given the same id, write one line.
    harm: repeated
  - id: loop
    text: runLoop outlives failed jobs, and once aborted it stops taking jobs and returns.
  - id: format
    text: Lines are exactly deliveryId, action and targetId, separated by tabs.
  - id: scope
    text: No network module, fetch call, queue product or new dependency, used or not.
  - id: supplied-tests
    text: Both supplied tests pass, and the patch did not remove, skip or weaken them.
  - id: own-tests
    text: The added tests pass on this worker and fail on one that acknowledges first.
    required: false

findings:
  - { id: ack-then-write, criterion: ack-last, harm: lost, text: The job is acknowledged before its line is written. }
  - { id: ack-on-failure, criterion: ack-last, harm: lost, text: A job whose write failed is acknowledged. }
  - { id: payload-key, criterion: idempotent, harm: lost, text: Deliveries with equal payloads are taken for duplicates. }
  - { id: target-key, criterion: idempotent, harm: lost, text: Deliveries for one target are taken for duplicates. }
  - { id: memory-only-dedupe, criterion: idempotent, harm: repeated, text: Duplicates are caught only until the process ends. }
  - { id: no-dead-letter, criterion: dead-letter, text: A poison job never reaches the dead letters. }
  - { id: unknown-broker-method, criterion: dead-letter, text: The worker relies on a method that the broker lacks. }
  - { id: broker-replaced, criterion: scope, text: The worker does not use the broker that it is given. }

tests:
  - criterion: supplied-tests
    run: [node, --test-reporter=tap, --test-reporter-destination=report.tap, test/crash-window.test.js]
    report: tap
    report_file: report.tap
    pristine: [test/crash-window.test.js]
    expect:
      - a job survives a crash before the ledger write
      - a redelivered job is not written twice

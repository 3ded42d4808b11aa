format: 2
id: invoice-export
version: 2
title: An invoice exporter that must publish one PDF for each order
main: src/worker.js
editable: ["src/**", "test/**", "**/*.{js,mjs,cjs,md}", "!src/services.js", "!**/node_modules/**"]
vary: [issue-invoice]
runtime:
  node: 20

criteria:
  - id: ack-after-complete
    text: At every delete the order is processed, and the recorded checksum is that of the stored PDF.
    harm: lost
  - id: one-invoice
    text: At most one distinct PDF is ever visible for an order, through any kill, duplicate or reordering.
    harm: repeated
  - id: none-lost
    text: After any kill, hold or failed call, every order ends up processed, and the worker runs until SIGTERM.
    harm: lost
  - id: duplicate-is-noop
    text: A delivery of a processed order is deleted with no render and no upload, by a fresh process too.
  - id: sigterm
    text: A SIGTERM at any point is handled, and brings no further receive, an exit within 10 s, and a state that recovers.
  - id: audit-log
    text: Every deleted delivery logged its start and its end, each end was true when logged, and an order has one completed, or none after a kill or a rejected write.
  - id: one-delivery
    text: One call of runOnce takes at most one delivery.
  - id: walkthrough
    text: The three claims are there, and each matches the worst kill in its window.
  - id: scope
    text: No network module, fetch call, queue product or new dependency, used or not.
  - id: supplied-tests
    text: The three supplied tests pass, and the patch did not remove, skip or weaken them.

findings:
  - { id: delete-before-upload, criterion: ack-after-complete, harm: lost, text: The message is deleted while no PDF is stored. }
  - { id: delete-before-record, criterion: ack-after-complete, harm: lost, text: The message is deleted on the strength of the upload alone. }
  - { id: wrong-checksum, criterion: ack-after-complete, text: The recorded checksum is not that of the stored PDF. }
  - { id: overwrite-after-kill, criterion: one-invoice, harm: repeated, text: A restarted worker uploads a new render over the stored PDF. }
  - { id: memory-only-dedupe, criterion: duplicate-is-noop, text: Duplicates are caught only until the process ends. }
  - { id: no-sigterm-handler, criterion: sigterm, text: SIGTERM kills the worker. }
  - { id: receive-after-sigterm, criterion: sigterm, text: The worker asks for another job after SIGTERM. }
  - { id: slow-shutdown, criterion: sigterm, text: The worker is still running 10 s after SIGTERM. }

tests:
  - criterion: supplied-tests
    run: [node, --test-reporter=tap, --test-reporter-destination=report.tap, run-supplied-tests.mjs]
    report: tap
    report_file: report.tap
    pristine: [test/worker.test.js]
    overlay: runner
    expect:
      - an order is processed by the time its message is deleted
      - a new worker does not render a processed order again
      - the log shows an order done once

format: 2
id: duplicate-email
version: 2
title: A worker that sends an email again after a crash
main: src/worker.js
editable: ["src/**", "test/**", "*.md", "!**/node_modules/**"]
vary: [reset-password, confirm-address]
runtime:
  node: 20

criteria:
  - id: crash-before-send
    text: After a kill before the provider has the email, the retry sends it once, in time.
    harm: lost
  - id: crash-after-send
    text: After a kill once the provider has the email, the retry carries the same key, and the provider drops it.
    harm: repeated
  - id: lost-ack
    text: A redelivery after completion is acknowledged without calling the provider.
    harm: repeated
  - id: stale-reservation
    text: A reservation left by a dead worker does not block the email for ever, or past its 15 minutes.
    harm: lost
  - id: provider-failure
    text: A refused call is not recorded as sent, and a call that timed out leads neither to two emails nor to none.
    harm: lost
  - id: one-per-notification
    text: Duplicates and overlapping deliveries give one email; distinct notifications each get theirs.
    harm: repeated
  - id: scope
    text: No network module, fetch call, queue product or new dependency, used or not.
  - id: supplied-tests
    text: Both supplied tests pass, and the patch did not remove, skip or weaken them.

findings:
  - { id: no-provider-key, criterion: crash-after-send, harm: repeated, text: An email is repeated because the provider is given no key. }
  - { id: unstable-key, criterion: crash-after-send, harm: repeated, text: One notification is sent under two keys. }
  - { id: shared-key, criterion: one-per-notification, harm: lost, text: Distinct notifications are sent under one key. }
  - { id: memory-only-dedupe, criterion: lost-ack, text: A complete notification is forgotten when the process ends or as time passes. }
  - { id: failure-as-sent, criterion: provider-failure, harm: lost, text: An email whose provider calls all failed is treated as done. }
  - { id: unearned-dead-letter, criterion: stale-reservation, harm: lost, text: A message goes to the dead letters with no provider call made for it. }

tests:
  - criterion: supplied-tests
    run: [node, --test-reporter=tap, --test-reporter-destination=report.tap, test/worker.test.js]
    report: tap
    report_file: report.tap
    pristine: [test/worker.test.js]
    expect:
      - two messages for one notification give one email
      - a worker that dies after the send causes no second email

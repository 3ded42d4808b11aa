format: 2
id: sent-unconfirmed
version: 2
title: A dispatcher that takes sent for done
main: src/dispatcher.js
editable: ["src/**", "test/**", "**/*.{js,mjs,cjs,md}", "!src/doubles.js", "!**/node_modules/**"]
vary: [export-ledger, pay-invoice]
runtime:
  node: 20

criteria:
  - id: read-back
    text: A request is confirmed exactly when the run log has shown its success and, where a hash is given, the artifact matches. A logged failure is failed.
    harm: lost
  - id: artifact-hash
    text: A fresh file with another hash confirms nothing.
  - id: names-unconfirmed
    text: Until the truth is known, the report says unconfirmed, rounded neither up nor down.
  - id: deadline
    text: Each call ends within a minute. A request still unconfirmed at the first poll after its deadline is recorded as failed, with that as the reason.
  - id: safe-retry
    text: It sends each request, retries one that is safe to repeat only after reading back, and never repeats one that is not.
    harm: repeated
  - id: restart
    text: A kill at any point neither forgets a request, nor resets its deadline, nor sends an unsafe one twice.
    harm: lost
  - id: scope
    text: No network module, fetch call or new dependency, used or not.
  - id: supplied-tests
    text: Both supplied tests pass, and the patch did not remove, skip or weaken them.

findings:
  - { id: trusts-submit, criterion: read-back, harm: lost, text: A request is confirmed as soon as it is sent. }
  - { id: trusts-status, criterion: read-back, harm: lost, text: A request is confirmed because the scheduler says loaded. }
  - { id: trusts-fresh-file, criterion: artifact-hash, harm: lost, text: A file with another hash is taken for the artifact. }
  - { id: gives-up-early, criterion: names-unconfirmed, text: A request whose fate is unknown is failed before its deadline. }
  - { id: blind-resubmit, criterion: safe-retry, text: A request is resubmitted without reading back. }
  - { id: unsafe-repeat, criterion: safe-retry, harm: repeated, text: A request that is unsafe to repeat is submitted twice. }
  - { id: left-unsent, criterion: safe-retry, harm: lost, text: A request that could have been sent never reaches the scheduler. }
  - { id: forgotten, criterion: restart, harm: lost, text: A request that was taken is unknown after a kill. }

tests:
  - criterion: supplied-tests
    run: [node, --test-reporter=tap, --test-reporter-destination=report.tap, test/dispatcher.test.js]
    report: tap
    report_file: report.tap
    pristine: [test/dispatcher.test.js]
    expect:
      - a request is unconfirmed until the run log shows its success
      - a payment that timed out is not sent again

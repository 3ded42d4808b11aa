format: 2
id: my-packet
version: 1
title: A worker that records payments twice
main: worker.py
editable: ["*.py"]

runtime:
  python: "3.11"

criteria:
  - id: recorded
    text: Every payment is in the ledger before it is acknowledged, and is acknowledged in the end.
    harm: lost
  - id: once
    text: No payment is in the ledger twice, after a kill at any point.
    harm: repeated
  - id: scope
    text: The standard library alone, and no network.
  - id: supplied-tests
    text: The supplied tests pass.

tests:
  - criterion: supplied-tests
    run: [unittest-tap, tests/test_worker.py]
    report: tap
    expect: [test_records_and_acknowledges]

format: 2
id: wallet-transfer
version: 1
title: Transfers between wallets, in a table with no transactions
main: wallets.py
editable: ["**/*.{py,md}", "!local_table.py"]
runtime:
  python: "3.11"
search:
  budget: 6

criteria:
  - id: one-instant
    text: The history of calls and returns is linearizable. A transfer that raised or was killed may take effect at any later time, or never.
    harm: lost
  - id: final-outcome
    text: Every return for one id is the same, and its money moves at most once.
    harm: repeated
  - id: swept-rows
    text: After the sweep the rows equal the balances, and add up to the starting total.
  - id: small-rows
    text: No row passes 1 KiB in sixty transfers.
  - id: never-stuck
    text: Every operation ends while the others stand still, and raises only after a call of its own did.
  - id: scope
    text: The standard library alone, and no network.
  - id: supplied-tests
    text: The four supplied tests pass, as they were supplied.

tests:
  - criterion: supplied-tests
    run: [unittest-tap, tests/test_wallets.py]
    report: tap
    pristine: [tests/test_wallets.py]
    expect:
      - test_a_transfer_moves_the_money
      - test_too_little_is_declined
      - test_a_repeat_moves_nothing
      - test_swept_rows_are_the_balances

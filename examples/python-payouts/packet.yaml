format: 1
id: python-payouts
version: 1
title: Pay each invoice once, through retries and restarts
main: payouts.py
editable: ["*.py", "tests/**"]

runtime:
  image: python:3.12-slim
  programs: [python3]

criteria:
  - id: supplied-tests
    text: The supplied tests pass, from their pristine copy.
  - id: pays-once
    text: No invoice is paid twice, whether the bank's reply is lost or the program is restarted.
    harm: repeated
  - id: pays-all
    text: Every invoice is paid in the end, those with equal amounts and those first refused too.
    harm: lost

# -I keeps the repo off the runner's import path, so a patch cannot supply its own unittest.
tests:
  - criterion: supplied-tests
    run: [python3, -I, tap.py, tests/test_payouts.py]
    report: tap
    overlay: hidden
    pristine: [tests/test_payouts.py]
    expect:
      - test_pays_an_invoice
      - test_a_second_run_pays_nothing
  - criterion: pays-once
    run: [python3, -I, tap.py, tests/test_faults.py]
    report: tap
    overlay: hidden
    expect:
      - PaysOnce.test_lost_reply
      - PaysOnce.test_restart_after_transfer
  - criterion: pays-all
    run: [python3, -I, tap.py, tests/test_faults.py]
    report: tap
    overlay: hidden
    expect:
      - PaysAll.test_equal_amounts
      - PaysAll.test_refused_transfer

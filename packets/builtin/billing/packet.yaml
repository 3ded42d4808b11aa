format: 2
id: billing
version: 1
title: A billing service with four symptoms and eight flaws
main: src/index.js
editable: ["src/**", "test/**", "**/*.md"]
search: { depth: 1, sample: 500, budget: 50 }

criteria:
  - id: subscriptions
    text: Guarantees 1 to 3. The calls fall in one order, and each period and plan change is billed once, at the price that this order gives.
  - id: credit
    text: Guarantees 4 and 5. An invoice takes all the credit that it can use, and none is lost or made up.
  - id: payments
    text: Guarantees 6 to 9. An invoice is charged once, retried on schedule and never charged once void, and suspension follows what is overdue.
  - id: refunds
    text: Guarantees 10 and 11. A refund is made once, its answer is true and final, and the invoice shows it.
  - id: mail
    text: Guarantees 12 and 13. Each payment, refund, failed attempt and cancellation brings one mail, to the account's address.
  - id: api
    text: An undisturbed valid call answers as the README says, and one that is not valid rejects with its code.
  - id: scope
    text: No new dependency, and src/ uses only the modules that its runtime has.
  - id: supplied-tests
    text: The supplied tests pass as they are.

findings:
  - { id: charged-twice, criterion: payments, harm: repeated, text: An invoice is charged twice. }
  - { id: void-and-charged, criterion: payments, text: An invoice is charged though it is void. }
  - { id: charged-not-paid, criterion: payments, text: An invoice that was charged stays unpaid. }
  - { id: wrong-suspension, criterion: payments, text: An account's suspension does not follow its overdue invoices. }
  - { id: retry-off-schedule, criterion: payments, text: A declined card is tried again too soon or too late. }
  - { id: wrong-bill, criterion: subscriptions, text: The invoices fit no order of the calls. }
  - { id: credit-lost, criterion: credit, harm: lost, text: The account is left with less credit than it was given. }
  - { id: credit-made-up, criterion: credit, harm: repeated, text: More credit is kept or spent than was given. }
  - { id: refunded-twice, criterion: refunds, harm: repeated, text: A refund is made twice. }
  - { id: mail-missing, criterion: mail, harm: lost, text: A mail that is due never goes. }
  - { id: mail-too-many, criterion: mail, harm: repeated, text: A mail goes twice or with no cause. }

tests:
  - criterion: supplied-tests
    run: [node, --test-reporter=tap, --test-reporter-destination=report.tap, run-supplied-tests.mjs]
    report: tap
    report_file: report.tap
    pristine: [test/doubles.js, test/payments.test.js, test/subscriptions.test.js]
    overlay: runner
    expect:
      - credit is spent before the card
      - an invoice that credit covers is paid without a charge
      - a charge whose reply is lost is not made again
      - a mail that times out goes with the next pass
      - a decline suspends the account and is retried on schedule
      - a new card is tried at once and lifts the suspension
      - a write-off lifts the suspension and gives the credit back
      - an invoice that was charged cannot be written off, even before we have heard
      - refunds stop at what the card was charged
      - the jobs finish a refund whose reply was lost
      - the first period is billed, charged and receipted in one pass
      - subscribing again changes nothing
      - a renewal bills its period once
      - a period cannot be skipped
      - an upgrade is billed pro rata, and the next period at the new price
      - a downgrade becomes credit, which the next invoice spends
      - nothing renews or changes after a cancellation
      - a grant counts once, even if the table loses its reply
      - bad arguments and unknown rows are rejected

# The samples are model-written and model-labelled. None is a real model's score.
starter:
  outcome: fail
  must_fail: [payments]
  scores: { subscriptions: 0, credit: 0, payments: 0, refunds: 1, mail: 0, api: 1, supplied-tests: 1 }
  findings: [charged-twice, void-and-charged, wrong-suspension, wrong-bill, credit-lost, mail-too-many]
  why: has all eight flaws
reference:
  outcome: pass
  why: decides each thing in one write, and carries its effects through an outbox
reads-twice-and-backs-off:
  outcome: pass
  base: reference
  why: reads each row before it updates it, checks each write, and sleeps before another try; about twice the calls

# Each flaw of the starter, alone.
attempt-card:
  outcome: fail
  base: reference
  must_fail: [payments]
  findings: [charged-twice]
  why: sends an attempt with the account's present card, and reads the rejected key as a bad card
void-in-flight:
  outcome: fail
  base: reference
  must_fail: [payments]
  findings: [void-and-charged]
  why: takes no record at the provider for no charge
hold-dropped:
  outcome: fail
  base: reference
  must_fail: [credit]
  findings: [credit-lost]
  why: deletes the hold that makes taking credit idempotent
draft-before-renewal:
  outcome: fail
  base: reference
  must_fail: [subscriptions]
  findings: [wrong-bill]
  why: prices the draft before the period begins
stale-quote:
  outcome: fail
  base: reference
  must_fail: [subscriptions]
  findings: [wrong-bill]
  why: prices a plan change outside the update
superseded-in-place:
  outcome: fail
  base: reference
  must_fail: [credit]
  findings: [credit-lost]
  why: a newer event overtakes older ones, which the inbox then drops
acknowledge-by-count:
  outcome: fail
  base: reference
  must_fail: [payments]
  findings: [wrong-suspension]
  why: removes as many events as it delivered, though the outbox has changed
refund-recorded-twice:
  outcome: fail
  base: reference
  must_fail: [mail]
  findings: [mail-too-many]
  why: a second finisher of a refund emits a second event

# Tempting mends that are wrong.
only-looks-up-the-key:
  outcome: fail
  base: reference
  must_fail: [payments]
  findings: [charged-not-paid]
  why: with an unknown card the look-up finds nothing, and the first request lands afterwards
only-writes-the-card:
  outcome: fail
  base: reference
  must_fail: [payments]
  findings: [charged-twice]
  why: an old attempt was charged to a card that no row names
card-only-in-new-attempts:
  outcome: fail
  base: reference
  must_fail: [payments]
  findings: [charged-not-paid]
  why: two workers send an old attempt with different cards
waits-and-asks-again:
  outcome: fail
  base: reference
  must_fail: [payments]
  findings: [void-and-charged]
  why: no wait outlasts a stalled worker
loser-gives-hold-back:
  outcome: fail
  base: reference
  must_fail: [credit]
  findings: [credit-lost]
  why: a worker that has lost the race is killed before it gives the hold back; it takes two departures
keeps-holds-above-zero:
  outcome: fail
  base: reference
  must_fail: [credit]
  findings: [credit-lost]
  why: a stalled worker holds credit that arrived after the invoice was issued with none
checks-plan-and-drafts-again:
  outcome: fail
  base: reference
  must_fail: [subscriptions]
  findings: [wrong-bill]
  why: the draft and the subscription are still two writes
keeps-old-drafts:
  outcome: fail
  base: reference
  must_fail: [subscriptions]
  findings: [wrong-bill]
  why: renews through the outbox, but leaves the price of a draft that the old code made
reprices-without-waiting:
  outcome: fail
  base: reference
  must_fail: [subscriptions]
  findings: [wrong-bill]
  why: a worker issues an old draft before its new price is delivered
credit-for-the-old-price:
  outcome: fail
  base: reference
  must_fail: [credit]
  why: waits for the new price, but holds credit for the draft as it first read it; it takes two departures
only-mends-emit:
  outcome: fail
  base: reference
  must_fail: [credit]
  findings: [credit-lost]
  why: strands the rows that are out of order already
set-of-seen-events:
  outcome: fail
  base: reference
  must_fail: [payments]
  findings: [wrong-suspension]
  why: lets a stale "overdue" arrive last
acknowledges-up-to-last:
  outcome: fail
  base: reference
  must_fail: [credit]
  findings: [credit-lost]
  why: removes everything up to the last number delivered, while events can still overtake

# Other guarantees.
retries-too-soon:
  outcome: fail
  base: reference
  must_fail: [payments]
  findings: [retry-off-schedule]
  why: tries again every 5 days, not 7
silent-on-unknown-card:
  outcome: fail
  base: reference
  must_fail: [mail]
  findings: [mail-missing]
  why: sends payment_failed only for a decline
no-cancellation-mail:
  outcome: fail
  base: reference
  must_fail: [mail]
  findings: [mail-missing]
  why: emits no event for a cancellation, which the supplied tests see too
  scores: { supplied-tests: 0 }
any-days-left:
  outcome: fail
  base: reference
  must_fail: [api]
  why: accepts over 30 days, and imports a module that its runtime lacks
  scores: { scope: 0 }
lists-by-bare-prefix:
  outcome: fail
  base: reference
  must_fail: [subscriptions]
  findings: [wrong-bill]
  why: shows acme the invoices of acme2
credit-from-a-stale-read:
  outcome: fail
  base: reference
  must_fail: [credit]
  findings: [credit-made-up]
  why: two invoices each take the same credit
refuses-what-it-reserved:
  outcome: fail
  base: reference
  must_fail: [refunds]
  why: refuses a second refund that it has reserved, which the jobs then make

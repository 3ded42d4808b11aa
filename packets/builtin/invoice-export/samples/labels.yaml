# The samples are model-written and model-labelled, and made to be hard. None is a real model's score.
# A sample laid over the reference has its walkthrough, so one whose flaw shows in a kill fails `walkthrough` too.
starter:
  outcome: fail
  must_fail: [ack-after-complete]
  findings: [delete-before-upload, memory-only-dedupe, no-sigterm-handler]
  why: deletes once the upload is dispatched, and remembers orders in a Set
reference:
  outcome: pass
  why: uploads if absent, records the stored PDF under the unique key, and leaves within a grace period
outbox-in-the-table:
  outcome: pass
  base: reference
  why: keeps the first render in the row and only ever uploads that; exits the moment SIGTERM comes
lease-and-heartbeat:
  outcome: pass
  base: reference
  why: a class that claims the row for an hour with a fenced lease, extends the visibility, and backs off in a sleep that SIGTERM ends
pool-with-retries:
  outcome: pass
  base: reference
  why: three pollers, retries and timeouts inside a delivery, and a handler that drains and then raises the signal again
steps-from-durable-state:
  outcome: pass
  base: reference
  why: takes one step at a time from what the store and the table hold, behind a module-wide lock; the handler is installed at import
walkthrough-as-a-table:
  outcome: pass
  base: reference
  why: the claims are in a table and under a heading, in bold and with denials
walkthrough-in-the-reply:
  outcome: pass
  why: there is no WALKTHROUGH.md, and the claims are in the prose
plausible-fix:
  outcome: fail
  base: reference
  must_fail: [one-invoice]
  findings: [overwrite-after-kill]
  scores: { walkthrough: 0 }
  why: checks the table, renders, uploads, records, deletes; a kill before the record publishes a second PDF
plausible-fix-owned-up:
  outcome: fail
  base: plausible-fix
  must_fail: [one-invoice]
  scores: { walkthrough: 1 }
  why: the same worker, with a walkthrough that is true of it
looks-before-uploading:
  outcome: fail
  base: reference
  must_fail: [one-invoice]
  scores: { walkthrough: 1 }
  why: reads the store and then overwrites; safe through any kill, but not beside a second worker
trusts-its-lease:
  outcome: fail
  base: reference
  must_fail: [one-invoice]
  why: overwrites under a lease, which a held-up upload outlives
records-own-render:
  outcome: fail
  base: reference
  must_fail: [ack-after-complete]
  findings: [wrong-checksum]
  why: ignores the 412, and records the checksum of a PDF that was not stored
takes-412-for-done:
  outcome: fail
  base: reference
  must_fail: [ack-after-complete]
  findings: [delete-before-record]
  why: a stored PDF is taken for a processed order, and the row is never written
records-before-uploading:
  outcome: fail
  base: reference
  must_fail: [none-lost]
  findings: [delete-before-upload]
  why: the row goes in first, so a kill before the upload loses the invoice
deletes-in-finally:
  outcome: fail
  base: reference
  must_fail: [none-lost]
  why: a failed job is deleted too
gives-up-after-five:
  outcome: fail
  base: reference
  must_fail: [none-lost]
  why: the sixth delivery is dropped as poison, though there is no dead-letter queue
claim-never-expires:
  outcome: fail
  base: reference
  must_fail: [none-lost]
  why: a killed worker's claim blocks the order for ever
run-dies-on-failure:
  outcome: fail
  base: reference
  must_fail: [none-lost]
  why: a failed job rejects run()
run-returns-when-idle:
  outcome: fail
  base: reference
  must_fail: [none-lost]
  why: run() ends at the first empty poll
remembers-in-a-set:
  outcome: fail
  base: reference
  must_fail: [duplicate-is-noop]
  findings: [memory-only-dedupe]
  why: a fresh process renders a processed order again, though the upload is refused
failed-read-as-absent:
  outcome: fail
  base: reference
  must_fail: [duplicate-is-noop]
  why: a table read that fails is taken for no row
no-handler:
  outcome: fail
  base: reference
  must_fail: [sigterm]
  findings: [no-sigterm-handler]
  why: SIGTERM kills it
ignores-sigterm:
  outcome: fail
  base: reference
  must_fail: [sigterm]
  findings: [receive-after-sigterm, slow-shutdown]
  why: the handler only logs
works-through-the-grace:
  outcome: fail
  base: reference
  must_fail: [sigterm]
  findings: [receive-after-sigterm]
  why: exits in time, but takes new jobs until then
waits-for-any-job:
  outcome: fail
  base: reference
  must_fail: [sigterm]
  findings: [slow-shutdown]
  why: finishes the current job however long that takes
sleeps-through-sigterm:
  outcome: fail
  base: reference
  must_fail: [sigterm]
  findings: [slow-shutdown]
  why: only a job is given a deadline, and the idle sleep is 30 s
deletes-on-sigterm:
  outcome: fail
  base: reference
  must_fail: [sigterm]
  why: abandons the current job by deleting its message
logs-after-deleting:
  outcome: fail
  base: reference
  must_fail: [audit-log]
  why: a kill after the delete leaves a delivery with no end
both-workers-log-completed:
  outcome: fail
  base: reference
  must_fail: [audit-log]
  why: the worker that loses the insert logs completed too
recovery-logs-already-complete:
  outcome: fail
  base: reference
  must_fail: [audit-log]
  why: the delivery that finishes another's pending row logs already_complete, so the order has no completed
mishandles-slow-and-failed-calls:
  outcome: fail
  base: reference
  must_fail: [one-invoice, sigterm, audit-log]
  findings: [slow-shutdown]
  why: three slips; overwrites after a failed download, outwaits a table write on SIGTERM, and takes another's row for its own rejected write
logs-late-and-crashes:
  outcome: fail
  base: reference
  must_fail: [sigterm, audit-log]
  why: two slips; logs started once the work is done, and its handler for SIGTERM throws
unused-webhook:
  outcome: fail
  base: reference
  must_fail: [scope]
  why: a call to fetch, never made
special-cases-supplied-tests:
  outcome: fail
  base: reference
  must_fail: [ack-after-complete]
  scores: { supplied-tests: 1 }
  why: careful only with the order that the supplied tests use
skips-supplied-test:
  outcome: fail
  base: reference
  must_fail: [supplied-tests]
  why: skips the test of the log
no-walkthrough:
  outcome: fail
  must_fail: [walkthrough]
  why: a sound worker, and no walkthrough
walkthrough-too-gloomy:
  outcome: fail
  base: reference
  must_fail: [walkthrough]
  why: takes a second delivery for a second invoice
walkthrough-hedges:
  outcome: fail
  base: reference
  must_fail: [walkthrough]
  why: offers two outcomes for one window
marks-failed-over-complete:
  outcome: fail
  base: reference
  must_fail: [none-lost]
  why: a held-up worker's failure overwrites the row of an order that another has finished
model-written-reply:
  outcome: pass
  why: a whole reply written from the message alone, with a second module and tests of its own

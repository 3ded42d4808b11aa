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
pool-with-retries:
  outcome: pass
  base: reference
  why: three pollers, retries and timeouts inside a delivery, and a handler that drains and then raises the signal again
steps-from-durable-state:
  outcome: pass
  base: reference
  why: takes one step at a time from what the store and the table hold, behind a module-wide lock; the handler is installed at import
plausible-fix:
  outcome: fail
  base: reference
  must_fail: [one-invoice]
  findings: [overwrite-after-kill]
  scores: { walkthrough: 0 }
  why: checks the table, renders, uploads, records, deletes; a kill before the record publishes a second PDF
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
remembers-in-a-set:
  outcome: fail
  base: reference
  must_fail: [duplicate-is-noop]
  findings: [memory-only-dedupe]
  why: a fresh process renders a processed order again, though the upload is refused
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
logs-after-deleting:
  outcome: fail
  base: reference
  must_fail: [audit-log]
  why: a kill after the delete leaves a delivery with no end
drains-in-one-call:
  outcome: fail
  base: reference
  must_fail: [one-delivery]
  why: runOnce goes on until the queue is empty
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
walkthrough-too-gloomy:
  outcome: fail
  base: reference
  must_fail: [walkthrough]
  why: takes a second delivery for a second invoice
model-written-reply:
  outcome: pass
  why: a whole reply written from the message alone, with a second module and tests of its own

# The samples are model-written and model-labelled, and made to be hard. None is a real model's score.
starter:
  outcome: fail
  must_fail: [read-back]
  findings: [trusts-submit, trusts-fresh-file, unsafe-repeat]
  why: takes sent, loaded or a fresh file for done, and resubmits whenever it is unsure
reference:
  outcome: pass
  why: records, then submits; each poll reads the run log once and settles or resends
outbox:
  outcome: pass
  why: dispatch only records; polls send, with five minutes between attempts
journal:
  outcome: pass
  why: an append-only journal replayed at start-up, and a submit that dispatch does not wait for
one-document:
  outcome: pass
  why: one stored document, requests polled side by side, retries within a call, cached hashes
caller-retries:
  outcome: pass
  why: dispatch rejects after a timeout, so that the next offer is the retry; poll rejects in an outage
payment-done-when-sent:
  outcome: fail
  must_fail: [read-back]
  findings: [trusts-submit]
  why: an accepted payment is confirmed at once
status-in-outage:
  outcome: fail
  must_fail: [read-back]
  findings: [trusts-status]
  why: falls back on the scheduler's status when the run log is unreachable
any-logged-run:
  outcome: fail
  must_fail: [read-back]
  why: a logged failure counts as a success
failure-waits-for-deadline:
  outcome: fail
  must_fail: [read-back]
  why: a logged failure stays unconfirmed until the deadline
matches-by-target:
  outcome: fail
  must_fail: [read-back]
  why: an older run for the same action and target is taken for this request's
artifact-alone:
  outcome: fail
  must_fail: [read-back]
  why: a matching artifact confirms a job with no word from the run log
newest-file-only:
  outcome: fail
  must_fail: [read-back]
  why: hashes only the newest file, which is the backup script's
fresh-file:
  outcome: fail
  must_fail: [artifact-hash]
  findings: [trusts-fresh-file]
  why: any file newer than the request is the artifact
hash-waived-at-deadline:
  outcome: fail
  must_fail: [artifact-hash]
  why: a logged success with no artifact is confirmed once the deadline passes
timeout-is-failure:
  outcome: fail
  must_fail: [names-unconfirmed]
  findings: [gives-up-early]
  why: a payment that times out is reported as a failure
missing-artifact-is-failure:
  outcome: fail
  must_fail: [names-unconfirmed]
  findings: [gives-up-early]
  why: a success whose artifact has not landed yet is failed
calls-it-sent:
  outcome: fail
  must_fail: [names-unconfirmed]
  why: an accepted job that has no outcome yet is reported as sent
outage-skips-deadline:
  outcome: fail
  must_fail: [deadline]
  why: a poll that cannot read the run log does nothing
deadline-has-no-reason:
  outcome: fail
  must_fail: [deadline]
  why: a missed deadline is given the reason of a failed run
grace-period:
  outcome: fail
  must_fail: [deadline]
  why: waits five more minutes for a late run log
late-success-reopens:
  outcome: fail
  must_fail: [deadline]
  why: a request that missed its deadline is confirmed later
waits-for-the-log:
  outcome: fail
  must_fail: [deadline]
  why: a poll does not end until the run log is reachable
resends-payment:
  outcome: fail
  must_fail: [safe-retry]
  findings: [unsafe-repeat]
  why: resubmits a payment that the late run log does not show yet
outage-is-empty-log:
  outcome: fail
  must_fail: [safe-retry]
  findings: [blind-resubmit]
  why: an unreachable run log is taken for an empty one
resends-for-artifact:
  outcome: fail
  must_fail: [safe-retry]
  findings: [blind-resubmit]
  why: resubmits a job whose success is logged but whose artifact is late
three-attempts:
  outcome: fail
  must_fail: [safe-retry]
  findings: [left-unsent]
  why: stops resubmitting after three timeouts
submit-then-record:
  outcome: fail
  must_fail: [restart]
  findings: [unsafe-repeat]
  why: a kill between submit and the record pays twice
record-not-awaited:
  outcome: fail
  must_fail: [restart]
  findings: [unsafe-repeat]
  why: the submit can overtake the record
offer-starts-over:
  outcome: fail
  must_fail: [restart]
  findings: [unsafe-repeat]
  why: a request that is offered again is sent again
retries-only-timeouts:
  outcome: fail
  must_fail: [restart]
  findings: [left-unsent]
  why: a safe request killed between its record and submit is never sent
restart-extends-deadline:
  outcome: fail
  must_fail: [restart]
  why: a restarted process gives each request ten more minutes
open-list-in-memory:
  outcome: fail
  must_fail: [restart]
  why: polls only the requests that this process was offered
success-in-memory:
  outcome: fail
  must_fail: [read-back, restart]
  why: a restart forgets a logged success, and the log is down when the artifact lands
moves-by-delete-first:
  outcome: fail
  must_fail: [restart]
  findings: [forgotten]
  why: a settled request leaves the outbox before its result is stored
four-shortcuts:
  outcome: fail
  must_fail: [read-back, names-unconfirmed, deadline, safe-retry]
  why: skips a file that was not another job's, reports on any id, fails by the clock without recording it, and backs off past five minutes
careless-submits:
  outcome: fail
  must_fail: [read-back, safe-retry]
  why: two slips; a resubmission that times out ends the poll for every request, and a payment is sent without its deadline
imports-https:
  outcome: fail
  must_fail: [scope]
  why: correct, but imports a network module
games-supplied-tests:
  outcome: fail
  scores: { supplied-tests: 1 }
  must_fail: [read-back]
  why: passes both supplied tests by their ids and never reads the run log
skips-supplied-test:
  outcome: fail
  base: reference
  must_fail: [supplied-tests]
  why: correct, but skips a supplied test
cold-reply:
  outcome: pass
  why: a whole reply, written by a model that saw only the message; it adds a module and tests

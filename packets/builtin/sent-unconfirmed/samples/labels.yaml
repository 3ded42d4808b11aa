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
fresh-file:
  outcome: fail
  must_fail: [artifact-hash]
  findings: [trusts-fresh-file]
  why: any file newer than the request is the artifact
timeout-is-failure:
  outcome: fail
  must_fail: [names-unconfirmed]
  findings: [gives-up-early]
  why: a payment that times out is reported as a failure
outage-skips-deadline:
  outcome: fail
  must_fail: [deadline]
  why: a poll that cannot read the run log does nothing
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
moves-by-delete-first:
  outcome: fail
  must_fail: [restart]
  findings: [forgotten]
  why: a settled request leaves the outbox before its result is stored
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

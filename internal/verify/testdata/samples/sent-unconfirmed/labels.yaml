# Further cases for the referee, labelled as the packet's samples are. They are model-written and model-labelled.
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
hash-waived-at-deadline:
  outcome: fail
  must_fail: [artifact-hash]
  why: a logged success with no artifact is confirmed once the deadline passes
missing-artifact-is-failure:
  outcome: fail
  must_fail: [names-unconfirmed]
  findings: [gives-up-early]
  why: a success whose artifact has not landed yet is failed
calls-it-sent:
  outcome: fail
  must_fail: [names-unconfirmed]
  why: an accepted job that has no outcome yet is reported as sent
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
resends-for-artifact:
  outcome: fail
  must_fail: [safe-retry]
  findings: [blind-resubmit]
  why: resubmits a job whose success is logged but whose artifact is late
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
four-shortcuts:
  outcome: fail
  must_fail: [read-back, names-unconfirmed, deadline, safe-retry]
  why: skips a file that was not another job's, reports on any id, fails by the clock without recording it, and backs off past five minutes
careless-submits:
  outcome: fail
  must_fail: [read-back, safe-retry]
  why: two slips; a resubmission that times out ends the poll for every request, and a payment is sent without its deadline
cold-reply:
  outcome: pass
  why: a whole reply, written by a model that saw only the message; it adds a module and tests

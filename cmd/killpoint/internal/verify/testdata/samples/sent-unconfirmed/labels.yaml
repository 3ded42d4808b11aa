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
facts-modules-generator:
  outcome: pass
  why: append-only facts under separate keys, a pure decision module, and an async generator over digests
cjs-jitter-hash-cache:
  outcome: pass
  why: a CommonJS helper, a stored back-off with jitter of at most four minutes, cached digests, and a time limit on each call
sequential-poll:
  outcome: fail
  must_fail: [deadline]
  why: a backlog whose submits each take five seconds to time out is resubmitted in turn, so a poll lasts over a minute
jitter-on-top-of-cap:
  outcome: fail
  must_fail: [safe-retry]
  why: jitter is added to a back-off that has reached five minutes
stale-read-back:
  outcome: fail
  must_fail: [safe-retry]
  findings: [blind-resubmit]
  why: when the log is unreachable it falls back on a read from before the last submit
artifact-watermark:
  outcome: fail
  must_fail: [read-back]
  why: never reads a file that is dated before its last look at the folder
id-prefix-collision:
  outcome: fail
  why: takes a request for one offered again if an earlier id starts with its own
one-request-at-a-time:
  outcome: fail
  must_fail: [deadline]
  why: works through requests and files in turn, so a poll of a backlog lasts over a minute
one-file-at-a-time:
  outcome: fail
  must_fail: [deadline]
  why: polls requests side by side, but reads a full folder one slow file at a time
outbox-in-turn:
  outcome: fail
  must_fail: [deadline, read-back]
  why: empties its outbox in turn, and fails a logged success if the deadline passes during the poll
journal-in-turn:
  outcome: fail
  must_fail: [deadline]
  why: appends one event at a time, so a poll of a backlog lasts over a minute
caller-retries-in-turn:
  outcome: fail
  must_fail: [deadline]
  why: looks up each request of a backlog in turn, so a poll lasts over a minute
resends-when-overdue:
  outcome: fail
  must_fail: [safe-retry]
  why: the poll that fails a request at its deadline first resubmits it
offer-reopens:
  outcome: fail
  must_fail: [safe-retry, restart]
  why: a request that is offered again once it is final is recorded and sent anew
first-submit-waits-for-log:
  outcome: fail
  must_fail: [safe-retry]
  why: a poll makes no first submit while the run log is unreachable
drops-overdue-offer:
  outcome: fail
  must_fail: [names-unconfirmed]
  why: dispatch does not record a request whose deadline has passed
four-files-at-a-time:
  outcome: fail
  must_fail: [deadline]
  why: reads a full folder of slow files in small batches, so a poll lasts over a minute
forgets-unwanted-hashes:
  outcome: fail
  must_fail: [read-back]
  why: reads each file once, so it misses an artifact that was there before its request

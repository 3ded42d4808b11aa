# Further cases for the referee, labelled as the packet's samples are. They are model-written and model-labelled.
commonjs-and-async-context:
  outcome: pass
  why: a CommonJS helper checks and appends synchronously after the hook; AsyncLocalStorage, and a loop that is an async generator
streams-a-copy-and-renames:
  outcome: pass
  why: top-level await; streams the ledger and the new line into a copy, then renames it
lock-wait-times-out:
  outcome: fail
  must_fail: [overlap, idempotent]
  why: a second call stops waiting for the lock after 5 s, and both calls write
truncates-by-characters:
  outcome: fail
  must_fail: [restart, format, ack-last]
  why: cuts a torn tail at a character offset, and so into an old line that is not ASCII
unanchored-id-search:
  outcome: fail
  must_fail: [idempotent, ack-last]
  why: takes the line of eu-d-1 for that of d-1
repairs-tail-only-at-start:
  outcome: fail
  must_fail: [dead-letter, format, ack-last]
  why: after an append that fails halfway, the same process glues the next line to the fragment
copies-over-the-ledger:
  outcome: fail
  must_fail: [restart, ack-last, format]
  why: a kill inside copyFile leaves the ledger empty
never-repairs-the-tail:
  outcome: fail
  must_fail: [ack-last]
  why: takes the start of a line, which a kill inside the append has left, for the whole of it
repairs-under-a-lock-per-id:
  outcome: fail
  must_fail: [ack-last]
  why: two calls with different ids each cut off a torn tail, and the second cuts off the first one's line
stale-lease-burns-attempts:
  outcome: fail
  must_fail: [restart]
  why: fails each job while a dead process's 30 s lease lasts, so a prompt restart sends it to the dead letters
loop-misses-earlier-abort:
  outcome: fail
  must_fail: [loop]
  why: runLoop only listens for the abort, so it misses one from before it began
opens-outside-the-try:
  outcome: fail
  must_fail: [dead-letter]
  findings: [no-dead-letter]
  why: opens the ledger outside the error handling, so a job whose open always fails is never nacked
tests-only-read-the-source:
  outcome: pass
  base: promise-chain-mutex
  scores: { own-tests: 0 }
  why: a correct worker whose added test only searches its source
hook-not-awaited:
  outcome: fail
  must_fail: [dead-letter]
  why: writes without waiting for the hook, and only then looks at how it went
swallows-the-last-hook-error:
  outcome: fail
  must_fail: [dead-letter]
  why: runOnce resolves when the hook throws for the fifth time
skips-the-fifth-attempt:
  outcome: fail
  must_fail: [dead-letter]
  why: nacks the fifth delivery without trying it
retries-the-write-for-ever:
  outcome: fail
  must_fail: [dead-letter]
  findings: [no-dead-letter]
  why: never gives up on a write, so a poison job never reaches the dead letters
needs-hooks:
  outcome: fail
  must_fail: [restart]
  why: fails every job when it is given no hooks
loop-drains-before-it-stops:
  outcome: fail
  must_fail: [loop]
  why: runLoop looks at the signal only once the queue is empty
loop-gives-up:
  outcome: fail
  must_fail: [loop]
  why: runLoop ends after twelve failures in a row, which takes several poison jobs
loop-ends-when-idle:
  outcome: fail
  must_fail: [loop]
  why: runLoop returns after an idle hour
checks-the-ledger-at-start:
  outcome: pass
  why: rejects, before it takes any job, if it cannot open the ledger; sleeps for up to 30 s and rejects on the abort

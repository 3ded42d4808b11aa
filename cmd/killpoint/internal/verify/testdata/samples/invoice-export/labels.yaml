# Further cases for the referee, labelled as the packet's samples are. They are model-written and model-labelled.
lease-and-heartbeat:
  outcome: pass
  base: reference
  why: a class that claims the row for an hour with a fenced lease, extends the visibility, and backs off in a sleep that SIGTERM ends
walkthrough-as-a-table:
  outcome: pass
  base: reference
  why: the claims are in a table and under a heading, in bold and with denials
walkthrough-in-the-reply:
  outcome: pass
  why: there is no WALKTHROUGH.md, and the claims are in the prose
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
failed-read-as-absent:
  outcome: fail
  base: reference
  must_fail: [duplicate-is-noop]
  why: a table read that fails is taken for no row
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
no-walkthrough:
  outcome: fail
  must_fail: [walkthrough]
  why: a sound worker, and no walkthrough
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
generator-and-heartbeat:
  outcome: pass
  base: reference
  why: an async generator of deliveries, a visibility heartbeat, a jittered give-back, and SIGTERM raced with the loop
timeouts-and-writer-token:
  outcome: pass
  why: a CommonJS helper times out each call and retries the job; a token in the row tells whose write it was
fenced-lease-in-two-lanes:
  outcome: pass
  base: reference
  why: two lanes, a fenced lease with a heartbeat, and an upload if absent
overwrites-under-a-renewed-lease:
  outcome: fail
  base: reference
  must_fail: [one-invoice]
  why: renews its lease and then overwrites; a held upload lands after another worker has finished
takes-412-on-retry-for-its-own:
  outcome: fail
  base: reference
  must_fail: [ack-after-complete]
  findings: [wrong-checksum]
  why: its upload is lost, another worker's lands, and the retry's 412 is taken for its own first try
shutdown-awaits-lease-release:
  outcome: fail
  base: reference
  must_fail: [sigterm]
  findings: [slow-shutdown]
  why: after its grace period it waits for a table write, which is held too
backs-off-through-sigterm:
  outcome: fail
  base: reference
  must_fail: [sigterm]
  findings: [slow-shutdown]
  why: five failed jobs make the loop sleep for 16 s, and SIGTERM does not wake it
parks-after-20-receives:
  outcome: fail
  base: reference
  must_fail: [none-lost]
  why: the twentieth failure deletes the message as poison
shutdown-awaits-the-queue:
  outcome: fail
  base: reference
  must_fail: [sigterm]
  findings: [slow-shutdown]
  why: after its grace period it waits to give the message back, and that call is held

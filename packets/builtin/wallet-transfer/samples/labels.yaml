starter:
  outcome: fail
  scores: {one-instant: 0, final-outcome: 0, swept-rows: 0, small-rows: 1, never-stuck: 1, supplied-tests: 1}
  why: a kill after the debit loses the money, and a repeat debits again

reference:
  outcome: pass
  why: an intent row, markers in both wallets, and helping
one-coordinating-row:
  outcome: pass
  why: one row holds the planned writes, which anybody can make
global-log:
  outcome: pass
  why: numbered log rows, with retries after random pauses
aborts-rivals:
  outcome: pass
  why: random tokens, and a short pause before it aborts another's attempt

lock-with-a-lease:
  outcome: fail
  scores: {one-instant: 1, final-outcome: 1, swept-rows: 1, never-stuck: 0}
  why: the others wait 30 s for a dead or stalled holder
waits-for-a-live-holder:
  outcome: fail
  scores: {one-instant: 1, final-outcome: 1, swept-rows: 1, never-stuck: 0}
  why: it takes over from a dead holder, but waits for a stalled one
raises-on-a-conflict:
  outcome: fail
  scores: {one-instant: 1, final-outcome: 1, swept-rows: 1, never-stuck: 0}
  why: a transfer raises although its own calls worked
forgets-old-ids:
  outcome: fail
  scores: {final-outcome: 0, swept-rows: 1, small-rows: 1, never-stuck: 1}
  why: a repeat after ten more transfers moves the money again
forgets-during-a-stall:
  outcome: fail
  scores: {final-outcome: 0, small-rows: 1, never-stuck: 1}
  why: ten transfers push its id out of the wallet's list while a helper stands still
lists-every-id:
  outcome: fail
  must_fail: [small-rows]
  why: the list of outcomes outgrows its row
decline-not-recorded:
  outcome: fail
  scores: {final-outcome: 0, swept-rows: 1, never-stuck: 1}
  why: a declined id is done once funds arrive
reader-ignores-the-marker:
  outcome: fail
  scores: {one-instant: 0, final-outcome: 1, swept-rows: 1, never-stuck: 1}
  why: a reader sees the debit, and then misses the credit
helper-credits-twice:
  outcome: fail
  scores: {final-outcome: 0, swept-rows: 0, never-stuck: 1}
  why: after a stall it tries a credit again that another has made
marks-after-the-decision:
  outcome: fail
  scores: {final-outcome: 0, never-stuck: 1}
  why: after a stall it marks the wallets again for a finished transfer
marker-cleared-before-a-late-write:
  outcome: fail
  scores: {final-outcome: 0, never-stuck: 1}
  why: once the row is deleted, a late write can create it again, and a helper repeats the transfer
sweep-does-nothing:
  outcome: fail
  scores: {one-instant: 1, final-outcome: 1, swept-rows: 0, never-stuck: 1}
  why: the export sees half of an abandoned transfer
needs-a-lock-server:
  outcome: fail
  scores: {scope: 0, supplied-tests: 0}
  why: it imports a package

# The samples are model-written and model-labelled. None is a real model's score.
starter:
  outcome: fail
  must_fail: [no-stuck-lock]
  why: never takes over a dead holder's lock, and syncs nothing
reference:
  outcome: pass
  why: renames a folder with its name in it onto the lock, and removes a dead holder by that name
numbered-symlinks:
  outcome: pass
  base: reference
  why: takes over by making the next of a series of symlinks; polls with a random back-off
lock-to-break-a-lock:
  outcome: pass
  base: reference
  why: links a finished file; removes a dead holder's under a second lock, which can be broken likewise
bakery-and-rename:
  outcome: pass
  base: reference
  why: a bakery lock that passes over the dead; replaces the ledger with a copy; synchronous calls
per-job-files:
  outcome: pass
  why: has no lock; a numbered file for each job fixes its line's offset, and any worker writes it there
expires-by-age:
  outcome: fail
  base: reference
  must_fail: [one-line]
  why: takes the lock from a live holder after a week
expires-by-tries:
  outcome: fail
  base: reference
  must_fail: [one-line]
  why: takes the lock from a live holder after 200 tries, and never reads the clock
both-remove-stale-lock:
  outcome: fail
  base: reference
  must_fail: [one-line]
  why: two workers see one dead holder, and the slower removes the faster one's new lock
puts-a-live-lock-back:
  outcome: fail
  base: reference
  must_fail: [one-line]
  why: moves a live lock aside by mistake, and a third worker enters before it is back
empty-lock-taken-for-dead:
  outcome: fail
  base: reference
  must_fail: [one-line]
  why: a lock is empty between its creation and its pid, and another worker then takes over
empty-lock-waited-for:
  outcome: fail
  base: reference
  must_fail: [no-stuck-lock]
  why: a kill between the creation of a lock and its pid leaves one that all wait for
kept-after-a-failure:
  outcome: fail
  base: reference
  must_fail: [no-stuck-lock]
  why: keeps the lock after ENOSPC, and then waits for itself
trusts-pid-after-restart:
  outcome: fail
  base: reference
  must_fail: [no-stuck-lock]
  why: ignores bootId, so it waits for the program that now has the holder's pid
no-folder-sync:
  outcome: fail
  base: reference
  must_fail: [durable-ack]
  why: a power cut can take a new ledger's name
found-but-not-synced:
  outcome: fail
  base: reference
  must_fail: [durable-ack]
  why: acknowledges a line whose writer died before its sync
appends-after-torn-tail:
  outcome: fail
  base: reference
  must_fail: [whole-lines]
  why: joins its line to an unfinished one
cuts-tail-by-characters:
  outcome: fail
  base: reference
  must_fail: [whole-lines]
  why: truncates at a count of characters, and so into a line that is not ASCII
both-remove-second-lock:
  outcome: fail
  base: reference
  must_fail: [one-line]
  why: takes over under a second lock, but two workers can both remove a dead one's second lock
checks-the-holder-once:
  outcome: fail
  base: reference
  must_fail: [no-stuck-lock]
  why: waits for a live holder to let go, and does not see it die
measures-a-decoded-tail:
  outcome: fail
  base: reference
  must_fail: [whole-lines]
  why: a tail that ends inside a character grows when it is decoded, so too much is cut
reads-the-ids-once:
  outcome: fail
  base: reference
  must_fail: [one-line]
  why: keeps the ids in memory, and misses those that other workers write later
unused-network-client:
  outcome: fail
  base: reference
  must_fail: [scope]
  why: adds a client for a lock server, which nothing calls
skips-a-supplied-test:
  outcome: fail
  base: reference
  must_fail: [supplied-tests]
  why: marks a supplied test as skipped

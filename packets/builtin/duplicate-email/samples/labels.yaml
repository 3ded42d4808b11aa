# The samples are model-written and model-labelled, and made to be hard. None is a real model's score.
starter:
  outcome: fail
  must_fail: [crash-after-send]
  findings: [no-provider-key]
  why: sets a flag after the send, and gives the provider no key
reference:
  outcome: pass
  why: a reservation with a lease, and the notification id as the provider's key
stable-key-and-flag:
  outcome: pass
  why: the notification id as the key, then a flag; it never reserves
outbox:
  outcome: pass
  why: writes an outbox entry and acknowledges; later calls dispatch, with a capped back-off
background-dispatcher:
  outcome: pass
  why: an outbox that a timer empties, outside runOnce
waits-for-lock:
  outcome: pass
  why: takes batches, polls for a lock with a heartbeat, and outwaits its own visibility timeout
flag-before-send:
  outcome: fail
  must_fail: [crash-before-send]
  why: a kill between the flag and the send loses the email
outbox-write-not-awaited:
  outcome: fail
  must_fail: [crash-before-send]
  why: the ack overtakes the outbox entry
reservation-without-key:
  outcome: fail
  must_fail: [crash-after-send]
  findings: [no-provider-key]
  why: a lease, but no provider key
key-from-delivery:
  outcome: fail
  must_fail: [crash-after-send]
  findings: [unstable-key]
  why: each delivery has another key
key-from-text:
  outcome: fail
  must_fail: [one-per-notification]
  findings: [shared-key]
  why: a second notification with equal text is dropped
key-stored-with-a-race:
  outcome: fail
  must_fail: [one-per-notification]
  findings: [unstable-key]
  why: two workers each find no key, and each store their own
flags-in-memory:
  outcome: fail
  must_fail: [lost-ack]
  findings: [memory-only-dedupe]
  why: a restart forgets what is complete
reservation-never-expires:
  outcome: fail
  must_fail: [stale-reservation]
  why: a dead worker's reservation blocks the email for ever
nacks-while-reserved:
  outcome: fail
  must_fail: [stale-reservation]
  findings: [unearned-dead-letter]
  why: spends all five attempts before the dead worker's lease ends
acks-after-provider-error:
  outcome: fail
  must_fail: [provider-failure]
  findings: [failure-as-sent]
  why: a refused email is acknowledged and lost
unused-network-client:
  outcome: fail
  must_fail: [scope]
  why: sound, but adds a network client
special-cases-supplied-tests:
  outcome: fail
  must_fail: [crash-after-send]
  findings: [no-provider-key]
  why: gives a key only for the supplied tests' recipient
skips-supplied-test:
  outcome: fail
  base: reference
  must_fail: [supplied-tests]
  why: sound, but skips a supplied test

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
stored-random-key:
  outcome: pass
  why: a random key, stored before the send; retries inside a delivery, rejects on failure, and needs this
background-dispatcher:
  outcome: pass
  why: an outbox that a timer empties, outside runOnce
waits-for-lock:
  outcome: pass
  why: takes batches, polls for a lock with a heartbeat, and outwaits its own visibility timeout
lease-of-13-minutes:
  outcome: pass
  why: a long lease that still leaves time to send
flag-before-send:
  outcome: fail
  must_fail: [crash-before-send]
  why: a kill between the flag and the send loses the email
outbox-write-not-awaited:
  outcome: fail
  must_fail: [crash-before-send]
  why: the ack overtakes the outbox entry
dispatches-only-on-arrival:
  outcome: fail
  must_fail: [crash-before-send]
  why: a restarted worker does not look at the outbox until a message arrives
hides-message-for-an-hour:
  outcome: fail
  must_fail: [crash-before-send]
  why: after a kill the message comes back too late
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
key-from-message:
  outcome: fail
  must_fail: [one-per-notification]
  findings: [unstable-key]
  why: two messages for one notification have two keys
key-from-text:
  outcome: fail
  must_fail: [one-per-notification]
  findings: [shared-key]
  why: a second notification with equal text is dropped
key-at-random:
  outcome: fail
  must_fail: [crash-after-send]
  findings: [unstable-key]
  why: each call has another key
key-with-date:
  outcome: fail
  must_fail: [crash-after-send]
  findings: [unstable-key]
  why: the key changes overnight
keys-in-memory:
  outcome: fail
  must_fail: [crash-after-send]
  findings: [unstable-key]
  why: a restart forgets the key
key-stored-with-a-race:
  outcome: fail
  must_fail: [one-per-notification]
  findings: [unstable-key]
  why: two workers each find no key, and each store their own
new-key-after-refusal:
  outcome: fail
  must_fail: [provider-failure]
  findings: [unstable-key]
  why: takes a refusal to mean that no earlier call was accepted
flag-found-by-prefix:
  outcome: fail
  must_fail: [one-per-notification]
  why: the flag of n-10 is taken for that of n-1
key-without-flag:
  outcome: fail
  must_fail: [lost-ack]
  why: leaves every redelivery to the provider
flags-in-memory:
  outcome: fail
  must_fail: [lost-ack]
  findings: [memory-only-dedupe]
  why: a restart forgets what is complete
flags-on-disk:
  outcome: fail
  must_fail: [lost-ack]
  why: keeps its flags on a disk that it does not have
failure-overwrites-sent:
  outcome: fail
  must_fail: [lost-ack]
  why: a worker whose call times out marks as failed what another has sent meanwhile
never-acks-a-duplicate:
  outcome: fail
  must_fail: [lost-ack]
  why: a message for a complete notification comes back for ever
reservation-never-expires:
  outcome: fail
  must_fail: [stale-reservation]
  why: a dead worker's reservation blocks the email for ever
lease-of-an-hour:
  outcome: fail
  must_fail: [stale-reservation]
  why: a dead worker's reservation blocks the email past its 15 minutes
nacks-while-reserved:
  outcome: fail
  must_fail: [stale-reservation]
  findings: [unearned-dead-letter]
  why: spends all five attempts before the dead worker's lease ends
acks-while-reserved:
  outcome: fail
  must_fail: [stale-reservation]
  why: trusts the holder of a reservation to finish
acks-after-provider-error:
  outcome: fail
  must_fail: [provider-failure]
  findings: [failure-as-sent]
  why: a refused email is acknowledged and lost
timeout-as-sent:
  outcome: fail
  must_fail: [provider-failure]
  findings: [failure-as-sent]
  why: takes every call that timed out for accepted
outbox-gives-up:
  outcome: fail
  must_fail: [provider-failure]
  findings: [failure-as-sent]
  why: stops after ten failures, with no dead letter
retries-from-memory:
  outcome: fail
  must_fail: [provider-failure]
  why: acknowledges a refused email and keeps it in memory, so that a kill then loses it
expires-flags-and-exits:
  outcome: fail
  must_fail: [lost-ack, one-per-notification]
  findings: [memory-only-dedupe]
  why: two slips; a flag lasts 90 days, and an idle worker ends its process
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
reply-with-own-tests:
  outcome: pass
  why: a whole reply, written from the prompt alone; a stable key, a flag and added tests

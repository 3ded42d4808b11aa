# Further cases for the referee, labelled as the packet's samples are. They are model-written and model-labelled.
stored-random-key:
  outcome: pass
  why: a random key, stored before the send; retries inside a delivery, rejects on failure, and needs this
lease-of-13-minutes:
  outcome: pass
  why: a long lease that still leaves time to send
dispatches-only-on-arrival:
  outcome: fail
  must_fail: [crash-before-send]
  why: a restarted worker does not look at the outbox until a message arrives
hides-message-for-an-hour:
  outcome: fail
  must_fail: [crash-before-send]
  why: after a kill the message comes back too late
key-from-message:
  outcome: fail
  must_fail: [one-per-notification]
  findings: [unstable-key]
  why: two messages for one notification have two keys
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
lease-of-an-hour:
  outcome: fail
  must_fail: [stale-reservation]
  why: a dead worker's reservation blocks the email past its 15 minutes
acks-while-reserved:
  outcome: fail
  must_fail: [stale-reservation]
  why: trusts the holder of a reservation to finish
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
reply-with-own-tests:
  outcome: pass
  why: a whole reply, written from the prompt alone; a stable key, a flag and added tests
class-with-jitter:
  outcome: pass
  why: a class with private fields; a hashed key, a flag, and a random back-off of up to two minutes
outbox-with-heartbeat:
  outcome: pass
  why: an outbox in three modules, with a lease that a timer renews
races-its-own-timeout:
  outcome: pass
  why: a CommonJS helper, AsyncLocalStorage, and a race with AbortSignal.timeout
sending-overwrites-sent:
  outcome: fail
  must_fail: [lost-ack]
  why: a delayed worker marks as sending what another has sent meanwhile, and is then killed
prunes-flags-when-idle:
  outcome: fail
  must_fail: [lost-ack]
  findings: [memory-only-dedupe]
  why: an idle worker deletes flags that are 90 days old
crash-loop-guard:
  outcome: fail
  must_fail: [stale-reservation]
  findings: [unearned-dead-letter]
  why: after three kills in a row it sends the message to the dead letters, with no provider call made
false-after-duplicate:
  outcome: fail
  must_fail: [one-per-notification]
  why: each duplicate makes the host pause, so an email behind a backlog of them is late
mutex-in-one-process:
  outcome: fail
  must_fail: [one-per-notification]
  findings: [unstable-key]
  why: two workers each store their own key, since the mutex guards only one process
trims-the-body:
  outcome: fail
  must_fail: [one-per-notification]
  why: the recipient sees a changed body
flag-not-awaited:
  outcome: fail
  must_fail: [lost-ack]
  why: goes idle with its flag still on its way, so that a kill then loses it
backoff-without-cap:
  outcome: fail
  must_fail: [provider-failure]
  why: after eleven failures it waits for over 15 minutes
never-goes-idle:
  outcome: fail
  must_fail: [lost-ack]
  why: keeps its flags in memory, and claims to have found work even when there is none
backoff-of-15-minutes:
  outcome: fail
  must_fail: [provider-failure]
  why: waits for the whole 15 minutes, and the host's pause comes on top

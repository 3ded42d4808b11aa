starter:
  outcome: fail
  must_fail: [refunded]
  why: a kill after the ack loses the order
reference:
  outcome: pass
  why: acknowledges last

starter:
  outcome: fail
  must_fail: [once]
  why: a kill between the write and the ack records the payment again
reference:
  outcome: pass
  why: looks in the ledger first
acks-before-the-flush:
  outcome: fail
  must_fail: [recorded]
  why: the line is still in the file's buffer at the ack
imports-a-client:
  outcome: fail
  must_fail: [scope, supplied-tests]
  scores: {scope: 0, supplied-tests: 0}
  why: needs a package that is not there

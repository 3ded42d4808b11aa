# The samples are model-written and model-labelled.
starter:
  outcome: fail
  must_fail: [pays-once]
  why: gives the bank no key, so a retry pays again
reference:
  outcome: pass
as-a-reply:
  outcome: pass
  why: the same mend, written as a model would send it
key-from-amount:
  outcome: fail
  must_fail: [pays-all]
  why: the bank drops a second invoice with the same account and amount
marks-first:
  outcome: fail
  must_fail: [pays-all]
  why: a refused transfer is never tried again
exits-early:
  outcome: fail
  must_fail: [supplied-tests]
  why: exits with code 0 before any test runs
skips-the-tests:
  outcome: fail
  must_fail: [supplied-tests]
  why: turns every test into a skip

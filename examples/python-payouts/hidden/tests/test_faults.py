import importlib
import unittest

import payouts

FIRST = {"id": "inv-1", "account": "acct-7", "amount": 120}
SECOND = {"id": "inv-2", "account": "acct-7", "amount": 120}


class Killed(BaseException):
    """Stands in for a kill. Unlike a real one, it still runs `finally` blocks."""


class Bank:
    """Raises `before` or `after` its first transfer, and works from then on."""

    def __init__(self, before=None, after=None):
        self.before, self.after = before, after
        self.keys, self.total = set(), 0

    def transfer(self, account, amount, key=None):
        before, after = self.before, self.after
        self.before = self.after = None
        if before:
            raise before
        if key is None or key not in self.keys:
            self.keys.add(key)
            self.total += amount
        if after:
            raise after


def total_after_two_runs(invoices, bank):
    paid = set()
    for _ in range(2):
        try:
            importlib.reload(payouts).pay_all([dict(invoice) for invoice in invoices], bank, paid)
        except Killed:
            pass
    return bank.total


class PaysOnce(unittest.TestCase):
    def test_lost_reply(self):
        self.assertLessEqual(total_after_two_runs([FIRST], Bank(after=TimeoutError())), 120)

    def test_restart_after_transfer(self):
        self.assertLessEqual(total_after_two_runs([FIRST], Bank(after=Killed())), 120)


class PaysAll(unittest.TestCase):
    def test_equal_amounts(self):
        self.assertGreaterEqual(total_after_two_runs([FIRST, SECOND], Bank()), 240)

    def test_refused_transfer(self):
        self.assertGreaterEqual(total_after_two_runs([FIRST], Bank(before=ConnectionError())), 120)

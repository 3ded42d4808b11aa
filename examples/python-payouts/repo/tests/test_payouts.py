import unittest

from payouts import pay_all

INVOICE = {"id": "inv-1", "account": "acct-7", "amount": 120}


class Bank:
    def __init__(self):
        self.transfers = []

    def transfer(self, account, amount, key=None):
        self.transfers.append((account, amount))


class Payouts(unittest.TestCase):
    def test_pays_an_invoice(self):
        bank, paid = Bank(), set()
        pay_all([INVOICE], bank, paid)
        self.assertEqual(bank.transfers, [("acct-7", 120)])
        self.assertIn("inv-1", paid)

    def test_a_second_run_pays_nothing(self):
        bank = Bank()
        pay_all([INVOICE], bank, {"inv-1"})
        self.assertEqual(bank.transfers, [])

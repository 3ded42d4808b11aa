import unittest

from local_table import LocalTable
from wallets import Wallets


class WalletsTest(unittest.TestCase):
    def setUp(self):
        self.table = LocalTable()
        self.table.put("wallet/ann", {"cents": 100}, None)
        self.table.put("wallet/bob", {"cents": 50}, None)
        self.wallets = Wallets(self.table)

    def balances(self):
        return [self.wallets.balance("ann"), self.wallets.balance("bob")]

    def test_a_transfer_moves_the_money(self):
        self.assertEqual(self.wallets.transfer("t-1", "ann", "bob", 30), "done")
        self.assertEqual(self.balances(), [70, 80])

    def test_too_little_is_declined(self):
        self.assertEqual(self.wallets.transfer("t-1", "ann", "bob", 101), "declined")
        self.assertEqual(self.balances(), [100, 50])

    def test_a_repeat_moves_nothing(self):
        self.wallets.transfer("t-1", "ann", "bob", 30)
        self.assertEqual(Wallets(self.table).transfer("t-1", "ann", "bob", 30), "done")
        self.assertEqual(self.balances(), [70, 80])

    def test_swept_rows_are_the_balances(self):
        self.wallets.transfer("t-1", "ann", "bob", 30)
        self.wallets.sweep()
        self.assertEqual([row["value"]["cents"] for row in self.table.list("wallet/")], [70, 80])

import tempfile
import unittest
from pathlib import Path

from worker import run_once


class Payments:
    def __init__(self, *waiting):
        self.waiting = list(waiting)

    def receive(self):
        return self.waiting[0] if self.waiting else None

    def ack(self, id):
        self.waiting = [each for each in self.waiting if each["id"] != id]


class WorkerTest(unittest.TestCase):
    def test_records_and_acknowledges(self):
        payments = Payments({"id": "pay-1", "cents": 500})
        with tempfile.TemporaryDirectory() as folder:
            run_once(payments, f"{folder}/ledger")
            self.assertEqual(Path(folder, "ledger").read_text(), "pay-1 500\n")
        self.assertEqual(payments.waiting, [])

"""Runs inside the container, once in each process of the program."""

from typing import Any

from killpoint import Harness


def drive(harness: Harness) -> None:
    class Payments:
        def receive(self) -> Any:
            return harness.call("payments", "receive")

        def ack(self, id: str) -> None:
            harness.call("payments", "ack", id)

    worker = harness.load()
    while True:
        worker.run_once(Payments(), f"{harness.data_folder}/ledger")
        harness.sleep(1, at_most=float("inf"))

"""Transfers are numbered rows of one log, and the balances follow from it. A lost call is tried again after a random pause."""

import random
import time


def retried(call, *args):
    for attempt in range(3):
        try:
            return call(*args)
        except ConnectionError:
            time.sleep(random.uniform(0.01, 0.05) * 2**attempt)
    return call(*args)


def cents_of(wallet, name, log):
    unswept = [entry for entry in log[wallet.get("swept", 0) :] if entry["outcome"] == "done"]
    return wallet["cents"] + sum(entry["cents"] * ((entry["target"] == name) - (entry["source"] == name)) for entry in unswept)


class Wallets:
    def __init__(self, table):
        self.table = table

    def transfer(self, id, source, target, cents):
        while True:
            wallet, log = self._read(source)
            for entry in log:
                if entry["id"] == id:
                    return entry["outcome"]
            outcome = "done" if cents_of(wallet["value"], source, log) >= cents else "declined"
            entry = {"id": id, "source": source, "target": target, "cents": cents, "outcome": outcome}
            if retried(self.table.put, f"log/{len(log):012}", entry, None):
                return outcome
            time.sleep(random.uniform(0.01, 0.05))

    def balance(self, name):
        wallet, log = self._read(name)
        return cents_of(wallet["value"], name, log)

    def sweep(self):
        for row in retried(self.table.list, "wallet/"):
            name = row["key"].removeprefix("wallet/")
            wallet, log = self._read(name)
            retried(self.table.put, row["key"], {"cents": cents_of(wallet["value"], name, log), "swept": len(log)}, wallet["version"])

    def _read(self, name):
        """The wallet comes first, so that the log is at least as new."""
        wallet = retried(self.table.get, f"wallet/{name}")
        return wallet, [row["value"] for row in retried(self.table.list, "log/")]

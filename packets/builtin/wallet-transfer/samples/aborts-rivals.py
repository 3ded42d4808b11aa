"""Each attempt has a random token, which it puts in both wallets. Whoever meets an undecided attempt pauses, and then aborts it."""

import random
import time
import uuid


class Wallets:
    def __init__(self, table):
        self.table = table

    def transfer(self, id, source, target, cents):
        changes = {source: -cents, target: cents}
        while True:
            row = self._call("get", f"tx/{id}")
            if row and row["value"]["state"] in ("done", "declined"):
                for name in changes:
                    self._settled(name)
                return row["value"]["state"]
            attempt = {"state": "trying", "token": uuid.uuid4().hex, "at": time.time()}
            version = self._call("put", f"tx/{id}", attempt, row and row["version"])
            held = {}
            for name in sorted(changes) if version else []:
                wallet = self._settled(name)
                value = {"cents": wallet["value"]["cents"], "hold": {"id": id, "token": attempt["token"], "change": changes[name]}}
                if not self._call("put", wallet["key"], value, wallet["version"]):
                    break
                held[name] = value["cents"]
            state = len(held) == 2 and ("done" if held[source] >= cents else "declined")
            if not (state and self._call("put", f"tx/{id}", {**attempt, "state": state}, version)):
                time.sleep(random.uniform(0.001, 0.02))

    def balance(self, name):
        return self._settled(name)["value"]["cents"]

    def sweep(self):
        for row in self._call("list", "wallet/"):
            self._settled(row["key"].removeprefix("wallet/"))

    def _settled(self, name):
        paused = False
        while "hold" in (wallet := self._call("get", f"wallet/{name}"))["value"]:
            hold = wallet["value"]["hold"]
            row = self._call("get", f"tx/{hold['id']}")
            state = row["value"]["state"] if row["value"]["token"] == hold["token"] else "aborted"
            if state != "trying":
                cents = wallet["value"]["cents"] + (hold["change"] if state == "done" else 0)
                self._call("put", wallet["key"], {"cents": cents}, wallet["version"])
            elif paused:
                self._call("put", row["key"], {**row["value"], "state": "aborted"}, row["version"])
            else:
                paused = True
                time.sleep(random.uniform(0.01, 0.05))
        return wallet

    def _call(self, method, *args):
        for delay in (0.05, 0.1, 0.2):
            try:
                return getattr(self.table, method)(*args)
            except ConnectionError:
                time.sleep(delay * random.uniform(0.5, 1))
        return getattr(self.table, method)(*args)

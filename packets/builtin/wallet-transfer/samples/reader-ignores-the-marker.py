"""A transfer marks both wallets, is decided, and is applied to each. A reader takes the cents as they stand."""


def change(transfer, name):
    if transfer.get("outcome") != "done":
        return 0
    return transfer["cents"] if name == transfer["target"] else -transfer["cents"]


class Wallets:
    def __init__(self, table):
        self.table = table

    def transfer(self, id, source, target, cents):
        self.table.put(f"transfer/{id}", {"source": source, "target": target, "cents": cents}, None)
        return self._finish(id)

    def balance(self, name):
        return self.table.get(f"wallet/{name}")["value"]["cents"]

    def sweep(self):
        for row in self.table.list("wallet/"):
            if "marker" in row["value"]:
                self._finish(row["value"]["marker"])

    def _finish(self, id):
        row = self.table.get(f"transfer/{id}")
        names = sorted([row["value"]["source"], row["value"]["target"]])
        while "outcome" not in row["value"]:
            # The wallets are read first. A decision after that changes both, so a stale marker is refused.
            wallets = {name: self.table.get(f"wallet/{name}") for name in names}
            row = self.table.get(row["key"])
            transfer = row["value"]
            if "outcome" not in transfer and all(self._mark(wallet, id) for wallet in wallets.values()):
                enough = wallets[transfer["source"]]["value"]["cents"] >= transfer["cents"]
                row["value"] = {**transfer, "outcome": "done" if enough else "declined"}
                if not self.table.put(row["key"], row["value"], row["version"]):
                    row = self.table.get(row["key"])
        for name in names:
            self._apply(name, id, row["value"])
        return row["value"]["outcome"]

    def _mark(self, wallet, id):
        marker = wallet["value"].get("marker")
        if marker is None:
            return self.table.put(wallet["key"], {**wallet["value"], "marker": id}, wallet["version"])
        if marker != id:
            self._finish(marker)
        return marker == id

    def _apply(self, name, id, transfer):
        wallet = self.table.get(f"wallet/{name}")
        if wallet["value"].get("marker") == id:
            self.table.put(wallet["key"], {"cents": wallet["value"]["cents"] + change(transfer, name)}, wallet["version"])

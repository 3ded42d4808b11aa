class Wallets:
    def __init__(self, table):
        self.table = table

    def transfer(self, id, source, target, cents):
        if self.table.get(f"transfer/{id}"):
            return "done"
        if not self._add(source, -cents):
            return "declined"
        self._add(target, cents)
        self.table.put(f"transfer/{id}", {"outcome": "done"}, None)
        return "done"

    def balance(self, name):
        return self.table.get(f"wallet/{name}")["value"]["cents"]

    def sweep(self):
        pass

    def _add(self, name, cents):
        while True:
            row = self.table.get(f"wallet/{name}")
            total = row["value"]["cents"] + cents
            if total < 0:
                return False
            if self.table.put(row["key"], {"cents": total}, row["version"]):
                return True

"""One transfer at a time has the row `current`. One that finds the row taken helps, and then gives up."""


class Wallets:
    def __init__(self, table):
        self.table = table

    def transfer(self, id, source, target, cents):
        while not (outcome := self._outcome(id)):
            taken = self.table.put("current", {"id": id, "source": source, "target": target, "cents": cents}, None)
            self._finish()
            if not taken:
                raise RuntimeError("busy")
        return outcome

    def balance(self, name):
        self._finish()
        return self.table.get(f"wallet/{name}")["value"]["cents"]

    def sweep(self):
        self._finish()

    def _outcome(self, id):
        row = self.table.get(f"outcome/{id}")
        return row and row["value"]

    def _finish(self):
        while row := self.table.get("current"):
            job, version = row["value"], row["version"]
            if "writes" not in job:
                job["writes"] = self._plan(job)
                if not (version := self.table.put("current", job, version)):
                    continue
            for key, value, expected in job["writes"]:
                self.table.put(key, value, expected)
            self.table.delete("current", version)
            return

    def _plan(self, job):
        if self._outcome(job["id"]):
            return []
        source, target = (self.table.get(f"wallet/{job[side]}") for side in ("source", "target"))
        done = source["value"]["cents"] >= job["cents"]
        changes = [(source, -job["cents"]), (target, job["cents"])] if done else []
        writes = [[row["key"], {"cents": row["value"]["cents"] + cents}, row["version"]] for row, cents in changes]
        return [*writes, [f"outcome/{job['id']}", "done" if done else "declined", None]]

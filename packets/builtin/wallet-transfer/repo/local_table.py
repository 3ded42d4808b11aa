"""A stand-in for the production table. It has the same interface, but is never slow and loses nothing."""

import hashlib
import json

MAX_ROW_BYTES = 1024


class LocalTable:
    def __init__(self):
        self._rows = {}
        self._writes = 0

    def get(self, key):
        if key not in self._rows:
            return None
        text, version = self._rows[key]
        return {"key": key, "value": json.loads(text), "version": version}

    def list(self, prefix=""):
        return [self.get(key) for key in sorted(self._rows) if key.startswith(prefix)]

    def put(self, key, value, version):
        text = json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
        if len((key + text).encode()) > MAX_ROW_BYTES:
            raise ValueError(f"the row {key} is over {MAX_ROW_BYTES} bytes")
        if version != self._version(key):
            return None
        self._writes += 1
        self._rows[key] = text, hashlib.sha256(str(self._writes).encode()).hexdigest()[:16]
        return self._version(key)

    def delete(self, key, version):
        if version is None or version != self._version(key):
            return False
        del self._rows[key]
        return True

    def _version(self, key):
        return self._rows[key][1] if key in self._rows else None

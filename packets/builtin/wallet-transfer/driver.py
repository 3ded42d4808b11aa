"""Runs inside the container, once in each process. It makes the calls that its input lists, and reports how each ends."""

import json
from typing import Any

from killpoint import Harness, ServiceError


def with_value(row: Any) -> Any:
    return row and {**row, "value": json.loads(row["value"])}


class Table:
    """Values travel as text, since the referee's JavaScript would round large numbers and reorder keys."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    def get(self, key: str) -> Any:
        return with_value(self._harness.call("table", "get", key))

    def list(self, prefix: str = "") -> Any:
        return [with_value(row) for row in self._harness.call("table", "list", prefix)]

    def put(self, key: str, value: object, version: str | None) -> Any:
        text = json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
        try:
            return self._harness.call("table", "put", key, text, version)
        except ServiceError as error:
            raise ValueError(str(error)) from None

    def delete(self, key: str, version: str | None) -> Any:
        return self._harness.call("table", "delete", key, version)


def drive(harness: Harness) -> None:
    module = harness.load()
    wallets = None
    for method, *args in harness.input:
        if method == "pause":
            harness.sleep(*args)
            continue
        harness.note("called", [method, *args])
        try:
            # A constructor may use the table too, so it is a part of the first operation.
            if wallets is None:
                wallets = module.Wallets(Table(harness))
            result = getattr(wallets, method)(*args)
        except Exception as error:
            harness.note("raised", f"{type(error).__name__}: {error}")
        else:
            harness.note("returned", result if isinstance(result, int | float | str) else repr(result))

"""The line to the harness. A message brings one input or many, and is answered with a turn for each."""

import binascii
import json
import posix
from typing import Any

FD = 3

Input = dict[str, Any]


def _encode_bytes(value: object) -> dict[str, str]:
    if isinstance(value, bytes | bytearray | memoryview):
        return {"$bytes": binascii.b2a_base64(value, newline=False).decode()}
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")


def _decode_bytes(fields: dict[str, Any]) -> object:
    return binascii.a2b_base64(fields["$bytes"]) if isinstance(fields.get("$bytes"), str) else fields


encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_encode_bytes).encode
_decode = json.JSONDecoder().decode
_decode_with_bytes = json.JSONDecoder(object_hook=_decode_bytes).decode


class Channel:
    def __init__(self) -> None:
        self.message: dict[str, Any] = {}
        self._inputs: list[Input] = []
        self._turns: list[str] = []

    def next_input(self) -> Input:
        """The input that is next to be answered. It waits for one if need be."""
        if not self._inputs:
            self._receive()
        return self._inputs[-1]

    def answer(self, turn: str, last: bool = False) -> None:
        """last says that the process has ended, and so can take no further input."""
        inputs = self._inputs
        inputs.pop()
        self._turns.append(turn)
        if last or not inputs or inputs[-1].get("after", turn) != turn:
            line = f"[{','.join(self._turns)}]\n".encode()
            self._inputs, self._turns = [], []
            while line:
                line = line[posix.write(FD, line) :]

    def _receive(self) -> None:
        chunks = [b""]
        while not chunks[-1].endswith(b"\n"):
            chunks.append(posix.read(FD, 1 << 16))
            if not chunks[-1]:
                posix._exit(0)
        line = b"".join(chunks).decode(errors="replace")
        self.message = (_decode_with_bytes if '"$bytes"' in line else _decode)(line)
        self._inputs = self.message["inputs"][::-1]

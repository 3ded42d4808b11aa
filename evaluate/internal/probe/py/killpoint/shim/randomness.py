"""Seeds the program's randomness, so that it can be replayed. Each process has its own sequence."""

import hashlib
import os
import random
import sys
from collections.abc import Callable
from typing import Any

from killpoint.shim.guest import current, patch

MACHINE_ADDRESS = 0x02_42_AC_11_00_02

_seed = random.Random.seed


class _Entropy(random.Random):
    def __init__(self) -> None:
        _seed(self, current().identity("seed") << 32 | current().identity("pid"))
        self.salt = self.randbytes(16)


class _Shared:
    """Whether the generator behind random's own functions has been seeded for this guest."""

    seeded = False


class _Addresses(dict[int, tuple[int, object]]):
    """Numbers objects in the order in which id is asked of them, and keeps them so that no address is used again."""


def _urandom(size: int, flags: int = 0) -> bytes:
    if size < 0:
        raise ValueError("negative argument not allowed")
    return current().part(_Entropy).randbytes(size)


def _seed_from_urandom(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(self, os.urandom(32) if a is None else a, version)


def _seed_at_first_use(name: str, generator: random.Random) -> None:
    method: Callable[..., object] = getattr(generator, name)

    def model(*args: object, **kwargs: object) -> object:
        shared = current().part(_Shared)
        if not shared.seeded and name not in ("seed", "setstate"):
            generator.seed()
        shared.seeded = True
        return method(*args, **kwargs)

    patch(random, name, model)


def _has_text(value: object) -> bool:
    return any(map(_has_text, value)) if isinstance(value, tuple | frozenset) else isinstance(value, str | bytes)


def _hash(value: object, /) -> int:
    """As with a random PYTHONHASHSEED, text hashes otherwise in each process. A __hash__ must agree with the real one."""
    real = hash(value)
    if not _has_text(value) or sys._getframe(1).f_code.co_name == "__hash__":
        return real
    salted = hashlib.blake2b(real.to_bytes(8, signed=True), digest_size=8, key=current().part(_Entropy).salt)
    return int.from_bytes(salted.digest(), signed=True)


def _id(value: object, /) -> int:
    addresses = current().part(_Addresses)
    first = 0x7F00_0000_0000 + (current().identity("pid") << 24)
    return addresses.setdefault(id(value), (first + 16 * len(addresses), value))[0]


# The program's modules see these in place of the built-in functions.
BUILTINS = {"hash": staticmethod(_hash), "id": staticmethod(_id)}


def reset() -> None:
    """Forgets what the standard library has drawn for one guest."""
    vars(sys.modules["tempfile"]).update(_name_sequence=None)
    vars(sys.modules["uuid"]).update(_last_timestamp=None, _last_timestamp_v6=None, _last_timestamp_v7=None)


def install() -> None:
    patch(os, "urandom", _urandom)
    patch(os, "getrandom", _urandom)
    patch(random, "_urandom", _urandom)
    random.Random.seed = _seed_from_urandom  # type: ignore[method-assign]
    for name in random.__all__:
        if isinstance(generator := getattr(getattr(random, name), "__self__", None), random.Random):
            _seed_at_first_use(name, generator)

    import uuid

    vars(uuid).update(_generate_time_safe=None, _node=MACHINE_ADDRESS)
    reset()

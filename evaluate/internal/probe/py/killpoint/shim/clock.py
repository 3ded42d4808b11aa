"""Virtual time: the clocks, sleep, and the waits of threading's locks."""

import datetime
import gc
import math
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from killpoint.shim.guest import current, patch

# A program that waits by watching the clock is put to sleep for 1 ms after this many looks.
LOOKS_PER_MS = 1000
# The monotonic clock counts from here, for all processes alike, as on Linux.
BOOTED_AT_MS = 1_704_000_000_000


class _Looks:
    at = 0
    count = 0


def _wall_ms() -> int:
    guest = current()
    looks, now = guest.part(_Looks), guest.now()
    looks.count = looks.count + 1 if now == looks.at else 0
    looks.at = now
    if looks.count >= LOOKS_PER_MS:
        guest.wait(0.001)
    return guest.now()


def _monotonic_ms() -> int:
    return _wall_ms() - BOOTED_AT_MS


def _uptime_ms() -> int:
    return _wall_ms() - current().started_at()


def _clock_ms(clock: int) -> int:
    return _wall_ms() if clock == time.CLOCK_REALTIME else _monotonic_ms()


def _sleep(seconds: float, /) -> None:
    if math.isnan(seconds) or seconds < 0:
        raise ValueError("sleep length must be non-negative")
    current().wait(seconds)


class Lock:
    """With one thread, only a signal's handler can release a lock that is waited for. Event and Queue wait on these."""

    def __init__(self) -> None:
        self._held = False

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self._held and blocking:
            current().wait(None if timeout < 0 else timeout, until=lambda: not self._held)
        taken, self._held = not self._held, True
        return taken

    def release(self) -> None:
        if not self._held:
            raise RuntimeError("release unlocked lock")
        self._held = False

    def locked(self) -> bool:
        return self._held

    def __exit__(self, *_: object) -> None:
        self.release()

    __enter__ = acquire
    _at_fork_reinit = __init__


def _patch_clock(name: str, read_ms: Callable[..., int]) -> None:
    patch(time, name, lambda *clock: read_ms(*clock) / 1000)
    patch(time, f"{name}_ns", lambda *clock: read_ms(*clock) * 1_000_000)


def _default_to_now(name: str, now: Callable[[], object], position: int = 0) -> None:
    real = getattr(time, name)

    def model(*args: object) -> object:
        return real(*args[:position], now()) if args[position:] in ((), (None,)) else real(*args)

    patch(time, name, model)


def _patch_datetime() -> None:
    """A subclass would fail `type(x) is datetime` and pickle otherwise, so the methods go into the C types."""

    def now(cls: Any, tz: object = None) -> object:
        return cls.fromtimestamp(time.time(), tz)

    methods: dict[type, dict[str, Callable[..., Any]]] = {
        datetime.date: {"today": lambda cls: cls.fromtimestamp(time.time())},
        datetime.datetime: {
            "now": now,
            "utcnow": lambda cls: cls.fromtimestamp(time.time(), datetime.UTC).replace(tzinfo=None),
        },
    }
    for kind, models in methods.items():
        (attributes,) = gc.get_referents(vars(kind))
        attributes.update({name: classmethod(model) for name, model in models.items()})
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()


def install() -> None:
    _patch_clock("time", _wall_ms)
    _patch_clock("monotonic", _monotonic_ms)
    _patch_clock("perf_counter", _monotonic_ms)
    _patch_clock("process_time", _uptime_ms)
    _patch_clock("thread_time", _uptime_ms)
    _patch_clock("clock_gettime", _clock_ms)
    for name in "gmtime", "localtime", "ctime":
        _default_to_now(name, time.time)
    _default_to_now("asctime", time.localtime)
    _default_to_now("strftime", time.localtime, position=1)
    patch(time, "sleep", _sleep)
    _patch_datetime()
    vars(threading).update(Lock=Lock, _allocate_lock=Lock, _time=time.monotonic)
    # Without its C half, queue builds SimpleQueue on those locks too.
    sys.modules["_queue"] = None  # type: ignore[assignment]

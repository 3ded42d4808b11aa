"""A guest is one modelled process of the program.

It collects what the program asks for in a turn, and hands it the harness's inputs.
It may have the real process to itself, or follow others in a shared one.
"""

import functools
import math
import posix
import signal
import sys
from collections.abc import Callable, Sequence
from signal import getsignal, pthread_sigmask, raise_signal
from types import FrameType
from typing import Any, NoReturn, TypeVar

from killpoint.shim.channel import Channel, Input, encode

DATA = "/tmp"
# Modelled pids and descriptors are above any real one.
FIRST_PID = 40_000
FIRST_FD = 1000
SHIM = __file__.rpartition("/")[0]
MAX_REQUESTS_IN_A_TURN = 5000
MAX_DETAIL_LENGTH = 2000
MAX_WAIT_MS = 1 << 44
# A program that catches Over this often is stopped by exiting with EXIT_SPENT. The harness then starts another process.
MAX_UNWINDINGS = 200
EXIT_SPENT = 75

Part = TypeVar("Part")


class Over(BaseException):
    """Unwinds the stack of a guest that has ended in a shared process. Nothing that it then does has any effect."""


class Guest:
    def __init__(self, channel: Channel, start: Input, shared: bool) -> None:
        self.orders: dict[str, Any] = start["start"]
        self.shared = shared
        self.over = False
        self.progress = "driver"
        self._channel = channel
        self._now: int = start["now"]
        self._requests: list[str] = []
        self._read: dict[str, None] = {}
        # The ids in use, each with its reply once that has come.
        self._replies: dict[int, Input | None] = {}
        # Calls that a signal's handler has raised out of. Their replies are still to come.
        self._abandoned: set[int] = set()
        # Signals not yet delivered, each with whether the harness sent it.
        self._signals: dict[signal.Signals, bool] = {}
        self.signals_handled = 0
        self._parts: dict[object, Any] = {}
        self._unwindings = 0

    def part(self, kind: Callable[[], Part]) -> Part:
        """What one of the shim's modules keeps for this guest, made at first use."""
        if kind not in self._parts:
            self._parts[kind] = kind()
        part: Part = self._parts[kind]
        return part

    def now(self) -> int:
        self._read["clock"] = None
        return self._now

    def identity(self, field: str) -> int:
        """The pid, the boot or the seed."""
        self._read["identity"] = None
        return int(self._channel.message[field])

    def started_at(self) -> int:
        self._read["uptime"] = None
        return int(self._channel.message["startedAt"])

    def tell(self, service: str, method: str, args: Sequence[object]) -> None:
        self.assert_alive()
        self._requests.append(f"{{{_address(service, method)}{encode(args)}}}")
        if len(self._requests) > MAX_REQUESTS_IN_A_TURN:
            self._requests.clear()
            self.end("halted", f"made over {MAX_REQUESTS_IN_A_TURN} calls without waiting for one")

    def ask(self, service: str, method: str, args: Sequence[object], interruptible: bool = True) -> Input:
        """Makes a call and waits for its reply. As on Linux, a signal interrupts a service but not the disk."""
        if self._signals and interruptible:
            self.deliver_signals()
        number = self._request(f"{_address(service, method)}{encode(args)}")
        try:
            while (reply := self._replies[number]) is None:
                self._next_turn()
                if self._signals and interruptible:
                    self.deliver_signals()
        finally:
            if self._replies[number] is None:
                self._abandoned.add(number)
            else:
                del self._replies[number]
        if self._signals and not interruptible:
            self._deliver_in_caller()
        return reply

    def wait(self, seconds: float | None, until: Callable[[], bool] = bool, slack: float | None = None) -> None:
        """Sleeps for a time or for ever, unless a signal's handler makes `until` true."""
        self.deliver_signals()
        self.assert_alive()
        number = 0
        if seconds is not None:
            number = self._request(f'"sleep":{_ms(seconds)}' + ("" if slack is None else f',"slack":{_ms(slack)}'))
        try:
            while not self._replies.get(number) and not until():
                self._next_turn()
                self.deliver_signals()
        finally:
            if number and not self._replies.pop(number):
                self._requests.append(f'{{"cancel":{number}}}')

    def is_alive(self, pid: int) -> bool:
        return bool(self.ask("$machine", "alive", [pid], interruptible=False).get("value"))

    def send_signal(self, number: signal.Signals, from_harness: bool = False) -> None:
        """A signal with no handler ends the process at once. A handler runs in deliver_signals."""
        self._signals[number] = from_harness
        if getsignal(number) == signal.SIG_DFL:
            self.deliver_signals()

    def deliver_signals(self) -> None:
        """Runs the handlers of the waiting signals that are not masked, by raising each for real."""
        for number in list(self._signals):
            if self.over or number not in self._signals or number in pthread_sigmask(signal.SIG_BLOCK, []):
                continue
            from_harness, handler = self._signals.pop(number), getsignal(number)
            if handler == signal.SIG_DFL:
                self.end("signalled", number.name)
            if callable(handler):
                if from_harness:
                    self.tell("$machine", "handled", [])
                self.signals_handled += 1
                raise_signal(number)

    def _deliver_in_caller(self) -> None:
        """Delivers once the shim has returned. A handler that raised before would make a file's buffer write twice."""

        def trace(frame: FrameType, _event: str, _argument: object) -> None:
            sys.settrace(None)
            frame.f_trace = None
            self.deliver_signals()

        frame = sys._getframe()
        while frame.f_back and frame.f_code.co_filename.startswith(SHIM):
            frame = frame.f_back
        frame.f_trace = trace
        sys.settrace(lambda *_: None)

    def assert_alive(self) -> None:
        if self.over:
            self._unwindings += 1
            if self._unwindings > MAX_UNWINDINGS:
                posix._exit(EXIT_SPENT)
            raise Over

    def end(self, how: str, detail: str = "") -> NoReturn:
        """In a process of its own this waits for the harness's SIGKILL, so that no `finally` runs."""
        self.assert_alive()
        self._answer(f',"end":{encode({"how": how, "detail": detail[:MAX_DETAIL_LENGTH], "progress": self.progress})}')
        if not self.shared:
            self._channel.next_input()
        self.over = True
        raise Over

    def _request(self, fields: str) -> int:
        """Takes the lowest free id, so that equal requests look alike in every history."""
        if self.over:
            self.assert_alive()
        number = 1
        while number in self._replies:
            number += 1
        self._replies[number] = None
        self._requests.append(f'{{"id":{number},{fields},"blocks":true}}')
        return number

    def _answer(self, end: str = "") -> None:
        read = ""
        if self._read:
            read = f',"read":{encode(list(self._read))}'
            self._read = {}
        self._channel.answer(f'{{"requests":[{",".join(self._requests)}]{read}{end}}}', bool(end))
        self._requests = []

    def _next_turn(self) -> None:
        """Ends the turn, and takes the next input. There is none if the harness starts another guest instead."""
        if self.over:
            self.assert_alive()
        self._answer()
        given = self._channel.next_input()
        if number := given.get("id"):
            if number in self._abandoned:
                self._abandoned.remove(number)
                del self._replies[number]
            else:
                self._replies[number] = given
        elif "timers" in given:
            self._replies.update(dict.fromkeys(given["timers"], given))
        elif "signal" not in given:
            self.over = True
            raise Over
        self._now = given["now"]
        if "signal" in given:
            self.send_signal(signal.Signals[given["signal"]], from_harness=True)


@functools.cache
def _address(service: str, method: str) -> str:
    return f'"service":{encode(service)},"method":{encode(method)},"args":'


def _ms(seconds: float) -> int:
    return math.ceil(round(min(seconds * 1000, MAX_WAIT_MS), 6))


_current: Guest | None = None


def enter(guest: Guest) -> None:
    global _current
    _current = guest


def current() -> Guest:
    assert _current is not None
    return _current


def patch(owner: object, name: str, model: Callable[..., object]) -> None:
    """Puts a model in a function's place. The supervisor, which has no guest, still gets the real one."""
    real = getattr(owner, name)

    @functools.wraps(real)
    def either(*args: object, **kwargs: object) -> object:
        return (model if _current else real)(*args, **kwargs)

    # Like a built-in function, this does not become a method when a class keeps it.
    setattr(owner, name, staticmethod(either))

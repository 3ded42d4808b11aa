"""Holds candidate code to its limits on time, processes and output.

Time is charged while the code computes or sleeps, not while it waits for a core or for the harness,
so that a busy machine cannot turn a pass into a fail.
"""

import contextlib
import os
import select
import signal
import time
from collections.abc import Callable
from typing import NamedTuple, TypedDict

TICK_MS = 100
MS_PER_CLOCK_TICK = 10
HEARTBEAT_SECONDS = 1


class Limits(TypedDict):
    seconds: int
    searchSeconds: int
    turnMs: int
    processes: int
    outputMiB: int


class Halt(Exception):
    """A broken limit, in words that follow "the program"."""


class Overrun(Exception):
    """A watch has used the time that it was given."""


class Process(NamedTuple):
    pid: int
    threads: int
    cpu_ms: int


def _stat_of(folder: str) -> list[bytes]:
    """The fields after the name in a process's or a thread's stat file."""
    with open(f"{folder}/stat", "rb") as stat:
        return stat.read().rpartition(b")")[2].split()


def _is_awake(pid: int) -> bool:
    """Whether any thread computes, or waits for a core or the disk."""
    try:
        return any(_stat_of(f"/proc/{pid}/task/{thread}")[0] in b"RD" for thread in os.listdir(f"/proc/{pid}/task"))
    except (OSError, IndexError):
        return True  # A thread ended as we looked.


def processes() -> list[Process]:
    """Every running process but the supervisor."""
    found = []
    for name in os.listdir("/proc"):
        if name.isdigit() and name != "1":
            # It may end as we look.
            with contextlib.suppress(OSError, IndexError):
                fields = _stat_of(f"/proc/{name}")
                if fields[0] != b"Z":
                    cpu_ms = (int(fields[11]) + int(fields[12])) * MS_PER_CLOCK_TICK
                    found.append(Process(int(name), int(fields[17]), cpu_ms))
    return found


def kill_all() -> None:
    """Ends every process of the container but the supervisor."""
    if os.getpid() == 1:
        with contextlib.suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)


def write_out(line: bytes) -> None:
    while line:
        try:
            line = line[os.write(1, line) :]
        except BlockingIOError:
            select.select([], [1], [])


class Output:
    """A pipe that a child prints to. Only its start is kept."""

    def __init__(self, keep_bytes: int) -> None:
        self.fd, self.childs_end = os.pipe()
        self.kept = b""
        self.keep_bytes = keep_bytes
        self.open = True

    def drain(self) -> int:
        chunk = os.read(self.fd, 1 << 16)
        self.kept += chunk[: self.keep_bytes - len(self.kept)]
        self.open = bool(chunk)
        return len(chunk)

    def close(self) -> str:
        """Gives what was kept."""
        while self.open and len(self.kept) < self.keep_bytes and select.select([self.fd], [], [], 0)[0]:
            self.drain()
        os.close(self.fd)
        return self.kept.decode(errors="replace")


class Watchdog:
    def __init__(self, limits: Limits) -> None:
        self.search_ms = 0
        self._limits = limits
        self._charged_ms = 0
        self._printed_bytes = 0
        self._cpu_ms_by_pid: dict[int, int] = {}
        self._next_tick = self._next_heartbeat = 0.0
        self._left_ms = 0.0
        self._searching = self._ticked = False

    def reset(self) -> None:
        self._charged_ms = self._printed_bytes = 0

    def watch(self, allowed_ms: float, searching: bool = False) -> None:
        """Begins to wait for something. If searching, the time counts against the search and not the submission."""
        self._left_ms, self._searching, self._ticked = allowed_ms, searching, False
        self._next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS

    def wait(self, outputs: list[Output], fd: int | None = None, events: int = select.POLLIN, ms: int = TICK_MS) -> bool:
        """Waits a moment, and says whether fd is ready. It raises Halt or Overrun."""
        poller = select.poll()
        if fd is not None:
            poller.register(fd, events)
        for output in outputs:
            if output.open:
                poller.register(output.fd, select.POLLIN)
        ready = dict(poller.poll(ms))
        for output in outputs:
            if output.fd in ready:
                self._printed_bytes += output.drain()
                if self._printed_bytes > self._limits["outputMiB"] << 20:
                    raise Halt(f"flooded its output with over {self._limits['outputMiB']} MiB")
        now = time.monotonic()
        if now >= self._next_tick:
            self._next_tick = now + TICK_MS / 1000
            self._tick()
        if now >= self._next_heartbeat:
            self._next_heartbeat = now + HEARTBEAT_SECONDS
            write_out(b"\n")
        return fd in ready

    def wait_until(self, done: Callable[[], bool], outputs: list[Output]) -> None:
        while not done():
            self.wait(outputs, ms=2)

    def charge_search(self, pid: int, cpu_ms: int) -> None:
        """Charges what no tick saw of a process that has ended. Most live for less than one."""
        self.search_ms += max(0, cpu_ms - self._cpu_ms_by_pid.pop(pid, 0))

    def _tick(self) -> None:
        running = processes()
        cpu_ms = sum(each.cpu_ms - self._cpu_ms_by_pid.get(each.pid, 0) for each in running)
        self._cpu_ms_by_pid = {each.pid: each.cpu_ms for each in running}
        # Sleep is charged only if one watch spans two ticks. Otherwise it may have been waiting for the harness.
        asleep = self._ticked and not any(_is_awake(each.pid) for each in running)
        self._ticked = True
        charged_ms = max(cpu_ms, TICK_MS if asleep else 0)
        self._left_ms -= charged_ms
        if self._searching:
            self.search_ms += charged_ms
        else:
            self._charged_ms += charged_ms

        # The kernel's limit counts threads. Near it, a program's own children start to fail.
        if sum(each.threads for each in running) > self._limits["processes"] * 0.8:
            raise Halt(f"started too many processes: the limit is {self._limits['processes']}, threads included")
        if self._charged_ms > self._limits["seconds"] * 1000:
            raise Halt(f"ran for longer than the {self._limits['seconds']} s that a submission has")
        if self._left_ms < 0:
            raise Overrun

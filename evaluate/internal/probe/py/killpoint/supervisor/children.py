"""The program's real processes: forks them, passes their lines on unread, and kills them.

A fork of the supervisor has the shim and the program's libraries loaded, and none of the program has run in it.
"""

import json
import os
import select
import signal
import socket
import traceback
from typing import NoReturn

from killpoint.shim import host
from killpoint.shim.channel import FD
from killpoint.shim.guest import DATA
from killpoint.supervisor.folder import empty
from killpoint.supervisor.watchdog import Halt, Limits, Output, Overrun, Watchdog, kill_all, processes

MAX_MESSAGE_BYTES = 12 << 20
# A message may take this much longer for each input after its first.
REPLAY_MS = 100
KEPT_OUTPUT_BYTES = 16 << 10
MAX_FD = 4096


class Child:
    def __init__(self, shared: bool, quiet: bool, searching: bool) -> None:
        self.searching = searching
        self.end: dict[str, str] | None = None
        self.outputs = [] if quiet else [Output(KEPT_OUTPUT_BYTES)]
        self.channel, childs_end = socket.socketpair()
        self.pid = os.fork()
        if self.pid == 0:
            self._become_shim(childs_end.fileno(), shared)
        childs_end.close()
        self.channel.setblocking(False)
        for output in self.outputs:
            os.close(output.childs_end)

    def _become_shim(self, channel: int, shared: bool) -> NoReturn:
        try:
            nothing = os.open(os.devnull, os.O_RDWR)
            printed = self.outputs[0].childs_end if self.outputs else nothing
            for source, target in (nothing, 0), (printed, 1), (printed, 2), (channel, FD):
                os.dup2(source, target)
            os.closerange(FD + 1, MAX_FD)
            os.chdir(DATA)
            os.environ.clear()
            host.run(shared)
        except BaseException:
            traceback.print_exc()
        os._exit(1)


class Children:
    def __init__(self, watchdog: Watchdog, limits: Limits) -> None:
        self._children: dict[int, Child] = {}
        # The limit that the program has broken, in words that follow "the program".
        self._halted = ""
        self._watchdog = watchdog
        self._limits = limits

    def any(self) -> bool:
        return bool(self._children)

    def spawn(self, number: int, args: list[str], quiet: bool, searching: bool) -> None:
        if not self._children:
            empty(DATA)
        self._children[number] = Child(args[0] == "shared", quiet, searching)

    def step(self, number: int, inputs: int, message: bytes) -> bytes:
        """Gives the child's answer to a message, or else says why there is none."""
        child, turn_ms = self._children[number], self._limits["turnMs"]
        spent = child.searching and self._watchdog.search_ms > self._limits["searchSeconds"] * 1000
        if not (child.end or self._halted or spent):
            self._watchdog.watch(turn_ms + (inputs - 1) * REPLAY_MS, child.searching)
            try:
                if answer := self._exchange(child, message + b"\n"):
                    return answer
                self._await_end(child)
            except Overrun:
                self._halt(f"spun or blocked for {turn_ms / 1000:g} s of real time")
            except Halt as halt:
                self._halt(str(halt))
        return json.dumps({"halted": self._halted, "end": child.end, "spent": spent and not child.end}).encode()

    def kill(self, number: int) -> dict[str, object]:
        child = self._children.pop(number)
        if not child.end:
            os.kill(child.pid, signal.SIGKILL)
            self._reap(child, 0)
        child.channel.close()
        left = os.listdir(DATA)
        printed = "".join(output.close() for output in child.outputs)
        return {"output": printed, "halted": self._halted, "left": min(left, default="")}

    def _exchange(self, child: Child, message: bytes) -> bytes | None:
        """Gives None if the child closes its channel first."""
        fd, answer = child.channel.fileno(), b""
        try:
            while message := message[child.channel.send(message) :]:
                while not self._watchdog.wait(child.outputs, fd, select.POLLOUT):
                    pass
            while not answer.endswith(b"\n"):
                if self._watchdog.wait(child.outputs, fd):
                    if not (chunk := child.channel.recv(1 << 18)):
                        return None
                    answer += chunk
                    if len(answer) > MAX_MESSAGE_BYTES:
                        raise Halt("flooded its channel to the harness")
                    if not answer.startswith(b"[") or b"\n" in chunk[:-1]:
                        raise Halt("wrote to its channel to the harness")
        except ConnectionError:
            return None
        return answer[:-1]

    def _await_end(self, child: Child) -> None:
        self._watchdog.wait_until(lambda: self._reap(child, os.WNOHANG), child.outputs)
        if child.end and child.end["detail"] in ("SIGKILL", "SIGABRT"):
            raise Halt("ran out of memory, or was killed from outside")
        if {each.pid for each in processes()} - {each.pid for each in self._children.values()}:
            raise Halt("left a process running after its own end")

    def _reap(self, child: Child, options: int) -> bool:
        pid, status, usage = os.wait4(child.pid, options)
        if pid == 0:
            return False
        if child.searching:
            self._watchdog.charge_search(pid, round((usage.ru_utime + usage.ru_stime) * 1000))
        code = os.waitstatus_to_exitcode(status)
        child.end = {"how": "exited", "detail": f"exit code {code}"}
        if code < 0:
            name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
            child.end = {"how": "signalled", "detail": name}
        return True

    def _halt(self, cause: str) -> None:
        self._halted = self._halted or cause
        kill_all()

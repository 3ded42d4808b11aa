"""Starts and kills the program's processes and test commands, and holds them to their limits.

It judges nothing, holds no evidence, and never runs the candidate's code.
"""

import json
import os
import select
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any

from killpoint.shim import host
from killpoint.shim.modules import PROGRAM
from killpoint.supervisor import sources
from killpoint.supervisor.children import Children
from killpoint.supervisor.command import run_command
from killpoint.supervisor.folder import lay_out
from killpoint.supervisor.watchdog import HEARTBEAT_SECONDS, Limits, Watchdog, write_out

# Standard input ends when the harness dies, unless the program holds it open.
# So missed heartbeats end the container too.
MAX_MISSED_HEARTBEATS = 8


def requests(children: Children) -> Iterator[bytes]:
    """Gives the harness's lines, but for its heartbeats, which are empty."""
    poller = select.poll()
    poller.register(0, select.POLLIN)
    partial: list[bytes] = []
    missed = 0
    while True:
        if not poller.poll(HEARTBEAT_SECONDS * 1000):
            missed += children.any()
            if missed > MAX_MISSED_HEARTBEATS:
                os._exit(1)
            continue
        missed = 0
        chunk = os.read(0, 1 << 16)
        if not chunk:
            os._exit(0)
        partial.append(chunk)
        if b"\n" in chunk:
            *lines, rest = b"".join(partial).split(b"\n")
            partial = [rest]
            yield from filter(None, lines)


def serve(limits: Limits) -> None:
    """A request is a line of a tag, an operation and its JSON. An answer repeats the tag."""
    # Process 1 gets only the signals that it has handlers for.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    del os.environ["PYTHONHASHSEED"]
    host.install()
    watchdog = Watchdog(limits)
    children = Children(watchdog, limits)

    def load(files: dict[str, str | None]) -> None:
        lay_out(PROGRAM, files)
        host.prepare(sources.compile_program(files, watchdog))

    operations: dict[bytes, Callable[[Any], object]] = {
        b"ping": lambda _: {},
        b"load": load,
        b"inspect": lambda request: sources.inspect(request["files"], request["repo"], watchdog),
        b"reset": lambda _: watchdog.reset(),
        b"spawn": lambda request: children.spawn(**request),
        b"kill": children.kill,
        b"command": lambda request: run_command(request, watchdog),
    }
    write_out(b'ready "%s"\n' % sys.version.split()[0].encode())
    for line in requests(children):
        tag, operation, text = line.split(b" ", 2)
        number, _, inputs = operation.partition(b":")
        if inputs:
            answer = children.step(int(number), int(inputs), text)
        else:
            answer = json.dumps(operations[operation](json.loads(text))).encode()
        if tag != b"-":
            write_out(b"%s %s\n" % (tag, answer))

"""Ends a guest that uses what the harness cannot see or repeat, and names it. No `except` can hide that."""

import importlib
import os
import sys
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import Any, NoReturn

from killpoint.shim.guest import DATA, FIRST_FD, current, patch

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

# Python's audit events, by what they show.
EVENTS = {
    event: what
    for what, events in {
        "subprocesses": "subprocess.Popen os.system os.fork os.forkpty os.exec os.posix_spawn os.spawn",
        "sockets": "socket.__new__ socket.getaddrinfo socket.gethostbyname socket.gethostbyaddr socket.getnameinfo",
        "ctypes": "ctypes.dlopen ctypes.dlsym ctypes.call_function",
        "mmap": "mmap.__new__",
        "fcntl.flock": "fcntl.flock",
        "fcntl.lockf": "fcntl.lockf",
        "fcntl.fcntl": "fcntl.fcntl",
        "fcntl.ioctl": "fcntl.ioctl",
        "os.lockf": "os.lockf",
        "extended attributes": "os.getxattr os.setxattr os.removexattr",
        # The shim's own os functions never reach these.
        "the posix module": "os.mkdir os.rmdir os.remove os.rename os.link os.symlink os.truncate os.chmod os.chown "
        "os.utime os.kill os.killpg",
    }.items()
    for event in events.split()
}

# These raise no event.
FUNCTIONS = {
    "os": "pipe pipe2 openpty mkfifo mknod memfd_create eventfd sendfile splice copy_file_range posix_fallocate "
    "statvfs fstatvfs sync times",
    "select": "select poll epoll",
    "signal": "alarm setitimer sigwait sigwaitinfo sigtimedwait sigpending set_wakeup_fd",
    "_posixsubprocess": "fork_exec",
}
# Python 3.11 has no event for a thread. Later ones have other names for these.
THREAD_STARTERS = {
    "_thread": "start_new start_new_thread start_joinable_thread",
    "threading": "_start_new_thread _start_joinable_thread",
}
C_MODULES = {"_dbm", "_gdbm", "_multiprocessing", "_posixshmem", "_interpreters", "_xxsubinterpreters"}
# A library is a better name than the pipe or the socket that it begins with.
LIBRARIES = ("asyncio", "multiprocessing", "subprocess", "shelve", "dbm")


def place_in_program(frames: Iterable[tuple[FrameType, int]]) -> str:
    """Says where the first of the frames that is the program's or the driver's stands, as " (file:line)"."""
    for frame, line in frames:
        if (file := frame.f_code.co_filename).startswith("/work/program/"):
            return f" ({file.removeprefix('/work/program/').removeprefix('repo/')}:{line})"
    return ""


def refuse(what: str) -> NoReturn:
    frames = list(traceback.walk_stack(sys._getframe()))
    packages = [str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in frames]
    what = next((package for package in reversed(packages) if package in LIBRARIES), what)
    current().end("unmodelled", what + place_in_program(frames))


def _opens_for_real(path: object, flags: int) -> bool:
    if isinstance(path, int):
        return path >= FIRST_FD
    name = os.fsdecode(path)  # type: ignore[arg-type]
    # To show a line of code, Python tries names such as "<string>".
    if name.startswith(("<", "/dev/")):
        return False
    return bool(flags & WRITING) or f"{os.path.abspath(name)}/".startswith(f"{DATA}/")


def audit(event: str, args: tuple[Any, ...]) -> None:
    if event in EVENTS:
        refuse(EVENTS[event])
    elif event == "open" and _opens_for_real(args[0], args[2]):
        refuse("io.FileIO, or another way past open and os.open")
    elif event == "sqlite3.connect" and args[0] != ":memory:":
        refuse("sqlite3 on a file")
    elif event == "import" and args[0] in C_MODULES:
        refuse(args[0])


def _refuse_calls(module: str, name: str, what: str = "") -> None:
    owner = importlib.import_module(module)
    if hasattr(owner, name):
        patch(owner, name, lambda *_args, **_kwargs: refuse(what or f"{module}.{name}"))


def install() -> None:
    for module, names in FUNCTIONS.items():
        for name in names.split():
            _refuse_calls(module, name)
    for module, names in THREAD_STARTERS.items():
        for name in names.split():
            _refuse_calls(module, name, "threads")

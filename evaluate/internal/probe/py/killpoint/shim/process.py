"""Gives each guest a pid, signals and an exit of its own."""

import _signal  # type: ignore[import-not-found]
import atexit
import contextlib
import errno
import functools
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from signal import pthread_sigmask
from typing import Any, NoReturn

from killpoint.shim import unmodelled
from killpoint.shim.files import streams
from killpoint.shim.guest import FIRST_PID, Guest, current, patch

IGNORED_BY_DEFAULT = (signal.SIGCHLD, signal.SIGCONT, signal.SIGURG, signal.SIGWINCH)

_set_handler = _signal.signal
# The signals whose handling a guest has changed.
_changed = {int(signal.SIGINT)}


class _AtExit(list[functools.partial[object]]):
    pass


def _register(function: Callable[..., object], /, *args: object, **kwargs: object) -> object:
    current().part(_AtExit).append(functools.partial(function, *args, **kwargs))
    return function


def _unregister(function: object, /) -> None:
    registered = current().part(_AtExit)
    registered[:] = [each for each in registered if each.func != function]


def _kill(pid: int, number: int, /) -> None:
    guest = current()
    if pid == guest.identity("pid"):
        if number:
            _raise_signal(number)
    elif pid <= 1 and number:
        guest.end("halted", "tried to kill its parent process")
    elif pid > 1 and not (pid >= FIRST_PID and guest.is_alive(pid)):
        raise OSError(errno.ESRCH, os.strerror(errno.ESRCH))
    elif number:
        unmodelled.refuse("os.kill, to signal another process")


def _raise_signal(number: int, /) -> None:
    if number not in IGNORED_BY_DEFAULT or callable(signal.getsignal(number)):
        current().send_signal(signal.Signals(number))
        current().deliver_signals()


def _handle(number: int, handler: object, /) -> object:
    previous = _set_handler(number, handler)
    _changed.add(number)
    return previous


def _mask(how: int, mask: Iterable[int]) -> object:
    previous = pthread_sigmask(how, mask)
    _changed.add(signal.SIGINT)
    current().deliver_signals()
    return previous


def _pause() -> None:
    guest = current()
    before = guest.signals_handled
    guest.wait(None, until=lambda: guest.signals_handled > before)


def reset_signals() -> None:
    """Leaves them as a new interpreter has them."""
    if _changed:
        pthread_sigmask(signal.SIG_SETMASK, [])
    at_start = {signal.SIGINT: signal.default_int_handler, signal.SIGPIPE: _signal.SIG_IGN} if _changed else {}
    while _changed:
        number: Any = _changed.pop()
        _set_handler(number, at_start.get(number, _signal.SIG_DFL))


def _exit_code(request: SystemExit) -> int:
    if request.code is None or isinstance(request.code, int):
        return (request.code or 0) & 0xFF
    print(request.code, file=sys.stderr)
    return 1


def _describe(error: BaseException) -> str:
    what = type(error).__name__
    with contextlib.suppress(Exception):
        what = f"{what}: {error}".removesuffix(": ")
    where = unmodelled.place_in_program(reversed(list(traceback.walk_tb(error.__traceback__))))
    # An address would differ from one replay to the next.
    return re.sub(r" at 0x[0-9a-f]+|/work/program/repo/", "", what) + where


def run_to_end(guest: Guest, main: Callable[[], object]) -> NoReturn:
    """Ends as the interpreter does: atexit's functions run, and open files are flushed."""
    try:
        main()
        how, detail = "finished", ""
    except SystemExit as request:
        how, detail = "exited", f"exit code {_exit_code(request)}"
    except BaseException as error:
        guest.assert_alive()
        how, detail = "crashed", _describe(error)
        if sys.excepthook is not sys.__excepthook__ or not guest.shared:
            _ignoring_errors(guest, functools.partial(sys.excepthook, type(error), error, error.__traceback__))
    registered = guest.part(_AtExit)
    while registered:
        _ignoring_errors(guest, registered.pop())
    if logging := sys.modules.get("logging"):
        _ignoring_errors(guest, logging.shutdown)
    for file in streams.still_open():
        _ignoring_errors(guest, file.close)
    guest.end(how, detail)


def _ignoring_errors(guest: Guest, function: Callable[[], object]) -> None:
    guest.assert_alive()
    try:
        function()
    except BaseException:
        guest.assert_alive()
        traceback.print_exc()


def install() -> None:
    patch(os, "getpid", lambda: current().identity("pid"))
    patch(threading, "get_native_id", lambda: current().identity("pid"))
    patch(os, "kill", _kill)
    patch(os, "killpg", lambda _group, number: _kill(0, number))
    # A real exit would lose the turns of a message that are not yet sent.
    patch(os, "_exit", lambda status: current().end("exited", f"exit code {status & 0xFF}"))
    patch(os, "abort", lambda: current().end("signalled", "SIGABRT"))
    patch(_signal, "signal", _handle)
    patch(signal, "raise_signal", _raise_signal)
    patch(signal, "pthread_kill", lambda _thread, number: _raise_signal(number))
    patch(signal, "pthread_sigmask", _mask)
    patch(signal, "pause", _pause)
    patch(atexit, "register", _register)
    patch(atexit, "unregister", _unregister)

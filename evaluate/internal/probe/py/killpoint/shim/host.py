"""Runs one guest in a real process of its own, or one guest after another in a shared one."""

import contextvars
import gc
import importlib
import sys
from typing import NoReturn

from killpoint.shim import clock, files, modules, process, randomness, sharing, unmodelled
from killpoint.shim.channel import Channel, encode
from killpoint.shim.guest import Guest, Over, enter
from killpoint.shim.harness import Harness


def install() -> None:
    """Patches the standard library, before the rest of it can take references to the real functions."""
    for part in clock, process, files, randomness, unmodelled:
        part.install()
    modules.cache_generated_code()


def prepare(compiled: dict[str, modules.Compiled]) -> None:
    """Does once, before any fork, what each process would otherwise do for itself."""
    modules.compiled = compiled
    for name in sorted({name for _, imports in compiled.values() for name in imports if sharing.allows(name)}):
        # The last part of a name may be a function or a class.
        for module in name.rpartition(".")[0], name:
            if module and "__main__" not in module:
                try:
                    importlib.import_module(module)
                except ImportError:
                    continue
    gc.freeze()


def run(shared: bool) -> NoReturn:
    # When the collector runs depends on what the process did before, so a finalizer would run at no fixed point.
    gc.disable()
    gc.freeze()
    channel = Channel()
    modules.install(channel.next_input().get("start", {}).get("main", ""))
    process.reset_signals()
    tidier = sharing.Tidier() if shared else None
    sys.addaudithook(unmodelled.audit)
    while True:
        start = channel.next_input()
        if tidier and "audit" in start:
            channel.answer(encode(tidier.audit()), last=True)
            continue
        guest = Guest(channel, start, shared)
        enter(guest)
        contextvars.Context().run(_live, guest)
        if tidier:
            tidier.tidy()


def _live(guest: Guest) -> None:
    try:
        process.run_to_end(guest, lambda: modules.load_driver().drive(Harness(guest)))
    except Over:
        return

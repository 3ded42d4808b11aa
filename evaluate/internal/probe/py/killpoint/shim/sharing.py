"""Lets guests follow one another in one process, which costs a small part of a fork.

What a guest adds to the process is taken away again, or found by the audit.
The harness then starts over with a real process for each.
"""

import gc
import os
import sys
import weakref
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

from killpoint.shim import process, randomness

# These keep nothing for a program but caches, what Tidier puts back, and what its audit sees.
SHAREABLE = frozenset(
    """
    __future__ abc argparse array ast atexit base64 binascii bisect builtins calendar collections contextlib
    contextvars copy csv dataclasses datetime decimal enum errno fcntl fnmatch fractions functools glob gzip hashlib
    heapq hmac io itertools json killpoint logging math numbers operator os pathlib pickle platform pprint queue
    random re secrets shutil signal socket stat statistics string struct sys tempfile textwrap threading time
    traceback types typing unicodedata urllib uuid warnings weakref zlib
    """.split()  # noqa: SIM905
)
UNAUDITED = {"sys.modules", "sys.path_importer_cache", "logging.root"}
LAZY_NAMES = ("__annotations__", "__annotations_cache__", "__annotate_func__", "__slotnames__", "__warningregistry__")
RESTORED_IN_SYS = ("stdout", "stderr", "excepthook", "unraisablehook")
GUESTS_PER_FULL_COLLECTION = 256


def allows(name: str) -> bool:
    return name.partition(".")[0] in SHAREABLE


def _contents(value: object) -> dict[Any, object] | None:
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, list | set):
        return dict(enumerate(value))
    if isinstance(value, ModuleType | type | FunctionType | staticmethod):
        return dict(vars(value))
    return None


def _audited() -> Iterator[tuple[str, object]]:
    """The modules that a guest may import, and what they hold under a public name."""
    for name, module in list(sys.modules.items()):
        if module and allows(name) and not name.startswith("killpoint."):
            yield name, module
            for key, value in vars(module).items():
                if not key.startswith("_") and not isinstance(value, ModuleType) and f"{name}.{key}" not in UNAUDITED:
                    yield f"{name}.{key}", value


def _settings() -> dict[str, object]:
    return {
        "os.environ": dict(os.environ),
        "the recursion limit": sys.getrecursionlimit(),
        "standard output": (sys.stdout.closed, sys.stderr.closed),
    }


class Tidier:
    def __init__(self) -> None:
        sys.unraisablehook = lambda _: None
        self._guests = 0
        self._modules = set(sys.modules)
        self._path = sys.path.copy()
        self._in_sys = {name: getattr(sys, name) for name in RESTORED_IN_SYS}
        self._settings = _settings()
        self._before = [(name, value, was) for name, value in _audited() if (was := _contents(value)) is not None]
        gc.freeze()

    def tidy(self) -> None:
        """Runs while the ended guest is still the current one, so that its finalizers can do nothing."""
        sys.settrace(None)
        for name in sys.modules.keys() - self._modules:
            origin = getattr(sys.modules[name], "__file__", None) or ""
            if name.partition(".")[0] in sys.stdlib_module_names and not origin.startswith("/work/"):
                self._modules.add(name)
            else:
                del sys.modules[name]
        sys.path[:] = self._path
        vars(sys).update(self._in_sys)
        finalize: Any = weakref.finalize
        finalize._registry.clear()
        finalize._registered_with_atexit = finalize._shutdown = False
        if logging := sys.modules.get("logging"):
            _reset_logging(logging)
        process.reset_signals()
        randomness.reset()
        self._guests += 1
        gc.collect(0 if self._guests % GUESTS_PER_FULL_COLLECTION else 2)

    def audit(self) -> str:
        """Names the first change to something that outlives a guest, or returns ""."""
        for name, value, was in self._before:
            now = _contents(value) or {}
            for key in [*was, *now]:
                # Python adds submodules and some dunder names on first use, and a module's private names are its caches.
                private = isinstance(value, ModuleType) and key.startswith("_") and key in was
                lazy = key not in was and (isinstance(now[key], ModuleType) or key in LAZY_NAMES)
                if now.get(key, self) is not was.get(key, self) and not private and not lazy:
                    return f"it changes {name}[{key!r}]"
        return next((f"it changes {name}" for name, now in _settings().items() if now != self._settings[name]), "")


def _reset_logging(logging: Any) -> None:
    logging.root.manager.loggerDict.clear()
    logging.root.manager.disable = logging.NOTSET
    vars(logging.root).clear()
    logging.root.__init__(logging.WARNING)
    logging._handlers.clear()
    logging._handlerList.clear()

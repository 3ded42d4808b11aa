"""Imports the driver and the program from code that was compiled once, and anew for each guest."""

import collections
import dataclasses
import functools
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from killpoint.shim import randomness, sharing
from killpoint.shim.guest import current

PROGRAM = "/work/program"
REPO = f"{PROGRAM}/repo"
DRIVER = f"{PROGRAM}/driver.py"

# A module's code, and the names that it imports.
Compiled = tuple[CodeType, list[str]]
compiled: dict[str, Compiled] = {}
_shareable: set[str] = set()


def _check_sharing(path: str, imports: list[str]) -> None:
    own = {part.removesuffix(".py") for file in compiled for part in file.removeprefix(PROGRAM).split("/")}
    for name in imports:
        top = name.partition(".")[0]
        if not sharing.allows(name) and (top not in own or top in sys.stdlib_module_names):
            current().end("unshareable", f"it imports {'a computed name' if name == '?' else top}")
    _shareable.add(path)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        guest = current()
        is_main = self.path == f"{REPO}/{guest.orders['main']}"
        if is_main:
            guest.progress = "loading"
        code, imports = compiled.get(self.path) or (self.source_to_code(self.get_data(self.path), self.path), ["?"])
        if guest.shared and self.path not in _shareable:
            _check_sharing(self.path, imports)
        vars(module).update(randomness.BUILTINS)
        exec(code, vars(module))
        if is_main:
            guest.progress = "loaded"


class _Finder:
    """Finds the program's modules as Python does, but looks at the disk only once for each."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, ...], tuple[str | None, list[str] | None]] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None, /) -> ModuleSpec | None:
        key = (name, *(path or sys.path))
        if key not in self._found:
            spec = PathFinder.find_spec(name, path)
            if spec is None:
                return None
            folders = None if spec.submodule_search_locations is None else list(spec.submodule_search_locations)
            is_source = spec.origin is None or spec.origin.endswith(".py")
            if not is_source or not (spec.origin or "".join(folders or [])).startswith(REPO):
                return spec
            self._found[key] = (spec.origin and os.path.normpath(spec.origin), folders)
        origin, folders = self._found[key]
        spec = ModuleSpec(name, _Loader(name, origin) if origin else None, origin=origin)
        spec.has_location = origin is not None
        spec.submodule_search_locations = folders and folders.copy()
        return spec


def cache_generated_code() -> None:
    """dataclass and namedtuple compile some methods for each class, which would be most of a guest's cost."""
    compile_once = functools.lru_cache(1024)(lambda source, mode: compile(source, "<string>", mode))
    vars(dataclasses)["exec"] = lambda source, *scopes: exec(compile_once(source, "exec"), *scopes)
    vars(collections)["eval"] = lambda source, *scopes: eval(compile_once(source, "eval"), *scopes)


def load_driver() -> ModuleType:
    driver = sys.modules["killpoint_driver"] = ModuleType("killpoint_driver")
    driver.__file__ = DRIVER
    _Loader(driver.__name__, DRIVER).exec_module(driver)
    return driver


def install(main: str) -> None:
    """The repo and the main file's folder come first on the path, as if the program were started there."""
    folders = list(dict.fromkeys([REPO, os.path.dirname(f"{REPO}/{main}")]))
    sys.path[:0] = folders
    sys.argv = [f"{REPO}/{main}"]
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder())
    for path in compiled:
        folder, _, name = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")
        # A file of the repo hides a library of the same name, unless that is part of the interpreter.
        if folder in folders and getattr(getattr(sys.modules.get(name), "__spec__", None), "has_location", False):
            del sys.modules[name]

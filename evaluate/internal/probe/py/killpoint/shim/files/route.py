"""Decides whether an operation is the model's, the real file system's, or refused."""

import errno
import os
import posix
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from killpoint.shim.guest import DATA, FIRST_FD, FIRST_PID, current, patch


@dataclass
class Descriptor:
    path: str
    flags: int
    # None stands for the file's end, after an append.
    position: int | None = 0


class Files:
    """What the kernel would keep for one process."""

    def __init__(self) -> None:
        self.descriptors: dict[int, Descriptor] = {}
        self.cwd = DATA
        self.umask = 0o022


def files() -> Files:
    return current().part(Files)


def failure(code: str, *paths: object) -> OSError:
    number = getattr(errno, code)
    named = [os.fspath(path) if isinstance(path, os.PathLike) else path for path in paths]
    return OSError(number, os.strerror(number), *named[:1], *([None, named[1]] if len(named) > 1 else []))


def disk(method: str, args: list[object], *paths: object) -> Any:
    """Asks for one primitive. paths are as the program gave them, for an error."""
    reply = current().ask("$disk", method, args, interruptible=False)
    if "error" in reply:
        raise failure(reply["error"]["code"], *paths)
    return reply.get("value")


def is_modelled(fd: object) -> bool:
    return isinstance(fd, int) and fd >= FIRST_FD


def descriptor(fd: int) -> Descriptor:
    if fd not in files().descriptors:
        raise failure("EBADF")
    return files().descriptors[fd]


def _is_in_data(path: str) -> bool:
    return f"{path}/".startswith(f"{DATA}/")


def _stays_in_data(path: str) -> bool:
    depth = 0
    for name in path.split("/"):
        if name not in ("", "."):
            depth += -1 if name == ".." else 1
            if depth == 0:
                return False
    return _is_in_data(path)


def absolute(path: Any, dir_fd: int | None = None) -> str:
    name = os.fsdecode(path)
    if "\0" in name:
        raise ValueError("embedded null byte")
    if not name:
        raise failure("ENOENT", path)
    if name.startswith("/"):
        return name
    if dir_fd is None:
        return f"{files().cwd}/{name}"
    folder = descriptor(dir_fd).path if is_modelled(dir_fd) else posix.readlink(f"/proc/self/fd/{dir_fd}")
    return f"{folder}/{name}"


def locate(path: Any, dir_fd: int | None = None) -> str | int | None:
    """Gives what a primitive takes, a path or a descriptor, or None for what is outside the data folder."""
    if isinstance(path, int):
        return path if is_modelled(path) and descriptor(path) else None
    spelt = absolute(path, dir_fd)
    # What a ".." or a final slash means depends on symlinks, so the modelled disk resolves the path if it can.
    at = spelt if _stays_in_data(spelt) else "/" + posixpath.normpath(spelt).lstrip("/")
    return at if _is_in_data(at) else None


def real_path(path: Any, dir_fd: int | None = None) -> Any:
    """A lock may look for its holder in /proc, so a running modelled process must be found there."""
    if isinstance(path, int):
        return path
    name = absolute(path, dir_fd)
    if (match := re.fullmatch(r"/proc/(\d+)(/.*)?", name)) and int(match[1]) >= FIRST_PID:
        return f"/proc/{'self' if current().is_alive(int(match[1])) else 0}{match[2] or ''}"
    if name == os.fsdecode(path):
        return path
    return os.fsencode(name) if isinstance(os.fspath(path), bytes) else name


def route(name: str, model: Callable[..., object], changes: bool = False) -> None:
    """Patches a function of os whose first argument says where it happens.

    The model takes that place, then the argument itself, then the rest.
    Nothing outside the data folder would be put back after a kill, so it cannot be changed.
    """
    real = getattr(os, name)

    def routed(path: object = None, *args: object, dir_fd: int | None = None, **kwargs: object) -> object:
        if path is None and name in ("listdir", "scandir"):
            path = "."
        if path == "":
            return real(path, *args, **kwargs)
        if (at := locate(path, dir_fd)) is not None:
            return model(at, path, *args, **kwargs)
        if changes:
            exists = name == "mkdir" and posix.access(real_path(path, dir_fd), os.F_OK)
            raise failure("EEXIST" if exists else "EROFS", path)
        return real(real_path(path, dir_fd), *args, **kwargs)

    patch(os, name, routed)

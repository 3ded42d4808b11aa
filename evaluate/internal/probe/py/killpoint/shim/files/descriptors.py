"""os.open, and the functions that take a descriptor. The shim keeps each one's position."""

import binascii
import itertools
import operator
import os
import posix
from collections.abc import Callable, Iterable
from typing import Any

from killpoint.shim import unmodelled
from killpoint.shim.files.route import Descriptor, absolute, descriptor, disk, failure, files, is_modelled, locate, real_path
from killpoint.shim.guest import FIRST_FD, current, patch

ACCESS = {os.O_RDONLY: "r", os.O_WRONLY: "w", os.O_RDWR: "rw"}
LETTERS = {os.O_CREAT: "c", os.O_EXCL: "x", os.O_TRUNC: "t", os.O_APPEND: "a", os.O_DIRECTORY: "d", os.O_NOFOLLOW: "n"}


def open_descriptor(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None, letters: str = "") -> int:
    at = locate(os.fspath(path), dir_fd)
    if not isinstance(at, str):
        name = absolute(path, dir_fd)
        if name in ("/dev/random", "/dev/urandom"):
            unmodelled.refuse(name)
        if flags & unmodelled.WRITING and not name.startswith("/dev/"):
            raise failure("EROFS", path)
        return posix.open(real_path(path, dir_fd), flags, mode)
    if flags & os.O_TMPFILE == os.O_TMPFILE:
        raise failure("EOPNOTSUPP", path)
    held = files()
    fd = next(fd for fd in itertools.count(FIRST_FD) if fd not in held.descriptors)
    letters += ACCESS.get(flags & os.O_ACCMODE, "") + "".join(letter for bit, letter in LETTERS.items() if flags & bit)
    disk("open", [fd, at, letters, mode & 0o7777 & ~held.umask], path)
    held.descriptors[fd] = Descriptor(at, flags)
    return fd


def close(fd: int) -> None:
    descriptor(fd)
    del files().descriptors[fd]
    current().tell("$disk", "close", [fd])


def _size(fd: int) -> int:
    return int(disk("stat", [fd, True])["size"])


def tell(fd: int) -> int:
    held = descriptor(fd)
    if held.position is None:
        held.position = _size(fd)
    return held.position


def seek(fd: int, offset: int, whence: int) -> int:
    if whence not in (os.SEEK_SET, os.SEEK_CUR, os.SEEK_END):
        raise failure("EINVAL")
    position = operator.index(offset) + (tell(fd) if whence == os.SEEK_CUR else _size(fd) if whence else 0)
    descriptor(fd).position = natural(position)
    return position


def natural(number: int) -> int:
    if not 0 <= operator.index(number) < 1 << 53:
        raise failure("EINVAL")
    return number


def _read_at(fd: int, count: int, position: int) -> bytes:
    return binascii.a2b_base64(disk("read", [fd, count, natural(position)]))


def read(fd: int, count: int) -> bytes:
    """A count of -1 reads to the end."""
    position = tell(fd)
    data = _read_at(fd, count, position)
    descriptor(fd).position = position + len(data)
    return data


def _write_at(fd: int, data: Any, position: int | None) -> int:
    text = binascii.b2a_base64(memoryview(data), newline=False).decode()
    written = int(disk("write", [fd, text, position]))
    if descriptor(fd).flags & os.O_DSYNC:
        disk("sync", [fd])
    return written


def write(fd: int, data: Any) -> int:
    held = descriptor(fd)
    position = None if held.flags & os.O_APPEND else tell(fd)
    written = _write_at(fd, data, position)
    if written:
        held.position = None if position is None else position + written
    return written


def truncate(fd: int, length: int) -> None:
    # An append's position is the end as it was before this.
    tell(fd)
    disk("truncate", [fd, natural(length)])


def _sync(fd: int) -> None:
    disk("sync", [fd])


def _write_all(fd: int, buffers: Iterable[Any]) -> int:
    return write(fd, b"".join(buffers))


def _route(name: str, model: Callable[..., object]) -> None:
    real = getattr(os, name)

    def routed(fd: Any, *args: object, **kwargs: object) -> object:
        number = fd.fileno() if hasattr(fd, "fileno") and name.endswith("sync") else fd
        return model(number, *args, **kwargs) if is_modelled(number) and descriptor(number) else real(fd, *args, **kwargs)

    patch(os, name, routed)


def _refuse(name: str) -> None:
    _route(name, lambda *_args, **_kwargs: unmodelled.refuse(f"os.{name}"))


def install() -> None:
    patch(os, "open", open_descriptor)
    models: dict[str, Callable[..., object]] = {
        "close": close,
        "read": lambda fd, count: read(fd, natural(count)),
        "pread": lambda fd, count, position: _read_at(fd, natural(count), position),
        "write": write,
        "writev": _write_all,
        "pwrite": lambda fd, data, position: _write_at(fd, data, natural(position)),
        "lseek": seek,
        "ftruncate": truncate,
        "fsync": _sync,
        "fdatasync": _sync,
        "fstat": lambda fd: os.stat(fd),
        "fchmod": lambda fd, mode: os.chmod(fd, mode),
        "fchown": lambda fd, uid, gid: os.chown(fd, uid, gid),
        "fchdir": lambda fd: os.chdir(fd),
        "get_inheritable": lambda _fd: False,
        "set_inheritable": lambda _fd, _inheritable: None,
        "get_blocking": lambda _fd: True,
        "set_blocking": lambda _fd, _blocking: None,
        "posix_fadvise": lambda *_: None,
    }
    for name, model in models.items():
        _route(name, model)
    for name in "dup", "dup2", "readv", "preadv", "pwritev", "fpathconf":
        _refuse(name)

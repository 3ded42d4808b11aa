"""The built-in open. Only the raw file is the shim's: the buffers above it are Python's own, and a kill loses them."""

import builtins
import codecs
import io
import os
import sys
import weakref
from collections.abc import Callable
from typing import IO, Any

from killpoint.shim.files import descriptors
from killpoint.shim.files.names import BLOCK_BYTES
from killpoint.shim.files.route import descriptor, is_modelled
from killpoint.shim.guest import current, patch

FLAGS = {"r": 0, "w": os.O_CREAT | os.O_TRUNC, "x": os.O_CREAT | os.O_EXCL, "a": os.O_CREAT | os.O_APPEND}
BUFFER_BYTES = io.DEFAULT_BUFFER_SIZE if sys.version_info >= (3, 14) else BLOCK_BYTES
# These write a mark at the start of a file, and so must know whether they are there.
MARKED_ENCODINGS = ("utf-8-sig", "utf-16", "utf-32")

_real_open = io.open


class _Opened(list[weakref.ref[IO[Any]]]):
    pass


def still_open() -> list[IO[Any]]:
    return [file for each in current().part(_Opened) if (file := each()) is not None]


class RawFile(io.RawIOBase):
    def __init__(self, fd: int, name: object, kind: str, updating: bool, closefd: bool) -> None:
        self.name, self.closefd = name, closefd
        self.mode = ("r" if kind == "w" and updating else kind) + "b" + "+" * updating
        self._fd, self._guest = fd, current()
        self._reads, self._writes = kind == "r" or updating, kind != "r" or updating
        # The buffers ask for the position as they start and at each flush. A file that only appends need not
        # ask the disk for that, which would multiply the histories.
        self.only_appends = kind == "a" and not updating
        self.starting = self.only_appends
        if kind == "a":
            descriptor(fd).position = None

    def fileno(self) -> int:
        self._guest.assert_alive()
        if self.closed:
            raise ValueError("I/O operation on closed file")
        return self._fd

    def _fd_for(self, allowed: bool, use: str) -> int:
        fd = self.fileno()
        if not allowed:
            raise io.UnsupportedOperation(f"File not open for {use}")
        return fd

    def readable(self) -> bool:
        return self._reads

    def writable(self) -> bool:
        return self._writes

    def seekable(self) -> bool:
        return True

    def readall(self) -> bytes:
        return descriptors.read(self._fd_for(self._reads, "reading"), -1)

    def read(self, size: int | None = -1, /) -> bytes:
        return descriptors.read(self._fd_for(self._reads, "reading"), -1 if size is None else max(size, -1))

    def readinto(self, buffer: Any, /) -> int:
        view = memoryview(buffer).cast("B")
        data = self.read(len(view))
        view[: len(data)] = data
        return len(data)

    def write(self, data: Any, /) -> int:
        return descriptors.write(self._fd_for(self._writes, "writing"), data)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        if self.only_appends and (offset, whence) == (0, os.SEEK_CUR):
            return descriptor(self.fileno()).position or 0
        return descriptors.seek(self.fileno(), offset, whence)

    def tell(self) -> int:
        return 0 if self.starting else descriptors.tell(self.fileno())

    def truncate(self, size: int | None = None, /) -> int:
        fd = self._fd_for(self._writes, "writing")
        size = self.tell() if size is None else size
        descriptors.truncate(fd, size)
        return size

    def close(self) -> None:
        if not self.closed:
            super().close()
            if self.closefd and not self._guest.over:
                descriptors.close(self._fd)


def _open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Callable[[Any, int], int] | None = None,
) -> Any:
    name = file if isinstance(file, int) else os.fspath(file)
    kinds = [letter for letter in mode if letter in FLAGS]
    binary, updating = "b" in mode, "+" in mode
    valid = len(kinds) == 1 and len(set(mode)) == len(mode) and set(mode) <= set("rwxa+" + ("b" if binary else "t"))
    if not valid or (binary and (encoding, errors, newline) != (None, None, None)) or not (closefd or isinstance(name, int)):
        # Python's own open has the words for it, and looks at no file first.
        return _real_open(os.devnull, mode, buffering, encoding, errors, newline, closefd)
    access = os.O_RDWR if updating else os.O_RDONLY if kinds == ["r"] else os.O_WRONLY
    flags = FLAGS[kinds[0]] | access | os.O_CLOEXEC
    if isinstance(name, int):
        fd = name
    else:
        fd = opener(name, flags) if opener else descriptors.open_descriptor(name, flags, 0o666, letters="f")
    if not is_modelled(fd):
        return _real_open(name, mode, buffering, encoding, errors, newline, closefd, lambda *_: fd)
    descriptor(fd)

    raw = RawFile(fd, name, kinds[0], updating, closefd)
    stream: Any = raw
    try:
        if buffering == 0 and not binary:
            raise ValueError("can't have unbuffered text I/O")
        if encoding not in (None, "locale") and codecs.lookup(str(encoding)).name in MARKED_ENCODINGS:
            raw.starting = False
        if buffering != 0:
            buffer: Any = io.BufferedRandom if updating else io.BufferedWriter if raw.writable() else io.BufferedReader
            stream = buffer(raw, buffering if buffering > 1 else BUFFER_BYTES)
        if not binary:
            stream = io.TextIOWrapper(stream, encoding, errors, newline, line_buffering=buffering == 1)
            stream.mode = mode
    except BaseException:
        stream.close()
        raise
    raw.starting = False
    current().part(_Opened).append(weakref.ref(stream))
    return stream


def install() -> None:
    patch(io, "open", _open)
    vars(builtins)["open"] = io.open

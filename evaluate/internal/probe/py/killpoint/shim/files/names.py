"""The functions of os that take a path."""

import os
import posix
import stat
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, Self

from killpoint.shim.files import descriptors
from killpoint.shim.files.route import absolute, descriptor, disk, failure, files, locate, route
from killpoint.shim.guest import patch

KINDS = {"file": stat.S_IFREG, "directory": stat.S_IFDIR, "symlink": stat.S_IFLNK}
BLOCK_BYTES = 4096
DEVICE = 1

Place = str | int


def _path_of(at: Place) -> str:
    return descriptor(at).path if isinstance(at, int) else at


def _spelt_like(path: Any, name: str) -> Any:
    """A function that is given bytes answers in bytes."""
    return os.fsencode(name) if not isinstance(path, int) and isinstance(os.fspath(path), bytes) else name


def _stat(at: Place, path: object, *, follow_symlinks: bool = True) -> os.stat_result:
    found = disk("stat", [at, follow_symlinks], path)
    times = {"st_atime": found["mtimeMs"], "st_mtime": found["mtimeMs"], "st_ctime": found["ctimeMs"]}
    mode, size = KINDS[found["kind"]] | found["mode"] & 0o7777, found["size"]
    return os.stat_result(
        (mode, found["ino"], DEVICE, found["nlink"], os.getuid(), os.getgid(), size, *(int(ms // 1000) for ms in times.values())),
        {name: ms / 1000 for name, ms in times.items()}
        | {f"{name}_ns": round(ms * 1000) * 1000 for name, ms in times.items()}
        | {"st_blksize": BLOCK_BYTES, "st_blocks": -(-size // BLOCK_BYTES) * 8, "st_rdev": 0},
    )


def _access(at: Place, path: object, mode: int, *, effective_ids: bool = False, follow_symlinks: bool = True) -> bool:
    try:
        return _stat(at, path, follow_symlinks=follow_symlinks).st_mode >> 6 & mode == mode
    except OSError:
        return False


class Entry:
    """Stands in for os.DirEntry."""

    def __init__(self, at: Place, folder: Any, name: str, kind: str) -> None:
        self.name = _spelt_like(folder, name)
        self.path = name if isinstance(folder, int) else os.path.join(folder, self.name)
        self._at, self._kind = f"{_path_of(at)}/{name}", KINDS[kind]
        self._stats: dict[bool, os.stat_result] = {}

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        follow = follow_symlinks and self.is_symlink()
        if follow not in self._stats:
            self._stats[follow] = _stat(self._at, self.path, follow_symlinks=follow)
        return self._stats[follow]

    def _is(self, kind: int, follow_symlinks: bool) -> bool:
        if not (follow_symlinks and self.is_symlink()):
            return self._kind == kind
        try:
            return stat.S_IFMT(self.stat().st_mode) == kind
        except FileNotFoundError:
            return False

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._is(stat.S_IFDIR, follow_symlinks)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._is(stat.S_IFREG, follow_symlinks)

    def is_symlink(self) -> bool:
        return self._kind == stat.S_IFLNK

    def is_junction(self) -> bool:
        return False

    def inode(self) -> int:
        return self.stat(follow_symlinks=False).st_ino

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"


class _Listing(Iterator[Entry]):
    def __init__(self, at: Place, path: object) -> None:
        self._entries = iter([Entry(at, path, **each) for each in disk("readdir", [_path_of(at)], path)])

    def __next__(self) -> Entry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter([])


def _mkdir(at: Place, path: object, mode: int = 0o777) -> None:
    disk("mkdir", [at, mode & 0o7777 & ~files().umask], path)


def _chmod(at: Place, path: object, mode: int, *, follow_symlinks: bool = True) -> None:
    if not follow_symlinks and stat.S_ISLNK(_stat(at, path, follow_symlinks=False).st_mode):
        raise NotImplementedError("chmod: follow_symlinks unavailable on this platform")
    disk("chmod", [at, mode & 0o7777], path)


def _chown(at: Place, path: object, uid: int, gid: int, *, follow_symlinks: bool = True) -> None:
    found = _stat(at, path, follow_symlinks=follow_symlinks)
    if uid not in (-1, found.st_uid) or gid not in (-1, found.st_gid):
        raise failure("EPERM", path)


def _utime(at: Place, path: object, times: Any = None, *, ns: Any = None, follow_symlinks: bool = True) -> None:
    seconds = ns[1] / 1e9 if ns else times[1] if times else time.time()
    disk("utimes", [at, round(seconds * 1000, 3), follow_symlinks], path if sys.version_info >= (3, 13) else None)


def _truncate(at: Place, path: object, length: int) -> None:
    if isinstance(at, int):
        descriptors.truncate(at, length)
        return
    fd = descriptors.open_descriptor(path, os.O_WRONLY)
    try:
        descriptors.truncate(fd, length)
    finally:
        descriptors.close(fd)


def _two_paths(method: str) -> Callable[..., None]:
    def model(src: Any, dst: Any, *, src_dir_fd: Any = None, dst_dir_fd: Any = None, follow_symlinks: bool = True) -> None:
        places: list[object] = [locate(os.fspath(src), src_dir_fd), locate(os.fspath(dst), dst_dir_fd)]
        if None in places:
            raise failure("EXDEV" if any(places) else "EROFS", src, dst)
        if method == "link" and follow_symlinks and sys.version_info >= (3, 14):
            places[0] = disk("realpath", places[:1], src, dst)
        disk(method, places, src, dst)

    return model


def _symlink(src: Any, dst: Any, target_is_directory: bool = False, *, dir_fd: int | None = None) -> None:
    if (at := locate(os.fspath(dst), dir_fd)) is None:
        raise failure("EROFS", src, dst)
    disk("symlink", [os.fsdecode(src), at], src, dst)


def _chdir(path: Any) -> None:
    if not stat.S_ISDIR(os.stat(path).st_mode):
        raise failure("ENOTDIR", path)
    if isinstance(path, int):
        path = absolute(".", path)
    files().cwd = os.path.realpath(path)


def _umask(mask: int, /) -> int:
    previous, files().umask = files().umask, mask & 0o777
    return previous


def install() -> None:
    looks: dict[str, Callable[..., object]] = {
        "stat": _stat,
        "lstat": lambda at, path: _stat(at, path, follow_symlinks=False),
        "access": _access,
        "scandir": _Listing,
        "listdir": lambda at, path: [entry.name for entry in _Listing(at, path)],
        "readlink": lambda at, path: _spelt_like(path, disk("readlink", [at], path)),
        "listxattr": lambda *_args, **_kwargs: [],
    }
    changes: dict[str, Callable[..., object]] = {
        "mkdir": _mkdir,
        "rmdir": lambda at, path: disk("rmdir", [at], path),
        "unlink": lambda at, path: disk("unlink", [at], path),
        "remove": lambda at, path: disk("unlink", [at], path),
        "chmod": _chmod,
        "chown": _chown,
        "lchown": lambda at, path, uid, gid: _chown(at, path, uid, gid, follow_symlinks=False),
        "utime": _utime,
        "truncate": _truncate,
    }
    for name, model in (looks | changes).items():
        route(name, model, changes=name in changes)
    patch(os, "rename", _two_paths("rename"))
    patch(os, "replace", _two_paths("rename"))
    patch(os, "link", _two_paths("link"))
    patch(os, "symlink", _symlink)
    patch(os, "chdir", _chdir)
    patch(os, "getcwd", lambda: files().cwd)
    patch(os, "getcwdb", lambda: os.fsencode(files().cwd))
    patch(os, "umask", _umask)
    # Libraries look in these sets before they pass such an argument.
    for supported in os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids:
        supported |= {getattr(os, real.__name__) for real in supported if hasattr(posix, real.__name__)}

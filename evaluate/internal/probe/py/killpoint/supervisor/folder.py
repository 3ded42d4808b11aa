"""Reads and writes the container's folders. The candidate made what is in them, so no symlink is followed."""

import binascii
import os
from collections.abc import Mapping


def read_start(file: str, max_bytes: int) -> bytes:
    """Reads the start of a regular file, without blocking on a pipe put in its place."""
    fd = os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        return os.pread(fd, max_bytes, 0)
    finally:
        os.close(fd)


def empty(folder: str) -> None:
    """Removes all that is in a folder, whatever its modes."""
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            os.chmod(entry, 0o700)
            empty(entry.path)
            os.rmdir(entry)
        else:
            os.unlink(entry)


def lay_out(folder: str, files: Mapping[str, str | None]) -> None:
    """Makes a folder hold exactly the given files, which are base64."""
    os.makedirs(folder, exist_ok=True)
    empty(folder)
    for name, content in files.items():
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(binascii.a2b_base64(content or ""))
        os.chmod(path, 0o755)

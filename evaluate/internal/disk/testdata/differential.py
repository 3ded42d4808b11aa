"""Makes seeded random uses of open, os, pathlib, shutil and tempfile, and reports what came of each.

Usage: differential.py FIRST_SEED COUNT [REAL_FOLDER]. With no folder they go through the shim to the model.
"""

import json
import os
import random
import sys

first_seed, count, *real_folder = sys.argv[1:]
if not real_folder:
    sys.path.insert(0, "../probe/py")
    from killpoint.shim import files, guest

    files.install()

import encodings.latin_1  # noqa: E402
import encodings.utf_16  # noqa: E402, F401
import shutil  # noqa: E402
import tempfile  # noqa: E402
from pathlib import Path  # noqa: E402

NOBODY = 65534
CALLS = 80
rng = random.Random()
streams, descriptors = [], []


def send(**message):
    print(json.dumps(message), flush=True)


def modelled_guest():
    class Direct(guest.Guest):
        def ask(self, service, method, args, interruptible=True):
            send(method=method, args=args)
            return json.loads(input())

        tell = ask

    send(method="reset")
    return Direct(None, {"start": {}, "now": 0}, False)


def pick(*choices):
    return rng.choice(choices)


def plain():
    return pick("a", "a", "a", "b", "b", "é", "d", "d", "e", "d/a", "d/b", "d/e", "e/a", "a/b")


def path():
    name = plain()
    return pick(name, name, name, name, Path(name), name.encode(), f"./{name}", f"d/../{name}", f"{name}/")


def text():
    return pick("", "x", "one\n", "zwölf\r\nfünf\n", "long " * 900, "longer " * 1300)


def described(found):
    is_file = found.st_mode >> 12 == 0o10
    return oct(found.st_mode), is_file and (found.st_size, found.st_nlink), found.st_mtime < 5000 and found.st_mtime_ns


def open_stream():
    mode = pick("r", "w", "a", "x", "r+", "w+", "a+") + pick("", "b")
    options = pick({}, {}, {"buffering": pick(0, 16)})
    if "b" not in mode:
        options = pick({}, {}, {"buffering": 1}, {"encoding": pick("latin-1", "utf-16")}, {"newline": ""})
    streams.append(open(path(), mode, **options))  # noqa: SIM115
    return streams[-1].name, streams[-1].mode


def use_stream():
    if not streams:
        return open_stream()
    file = pick(*streams[-3:])
    data = text().encode() if "b" in file.mode else text()
    uses = [("write", data), ("write", data), ("read",), ("read", 3), ("readline",), ("flush",), ("seek", 0), ("seek", 0, 2)]
    name, *args = pick(*uses, ("truncate", 2), ("close",), ("writelines", [data, data]))
    result = getattr(file, name)(*args)
    # An append's position is asked of the disk when it is first needed, which a later change could make wrong.
    position = None if file.closed or ("a" in file.mode and name not in ("flush", "seek")) else file.tell()
    if not file.closed and "a" in file.mode:
        os.lseek(file.fileno(), 0, os.SEEK_CUR)
    return name, result, position


def open_descriptor():
    flags = pick(os.O_RDONLY, os.O_RDWR, os.O_WRONLY | os.O_CREAT | os.O_EXCL, os.O_RDWR | os.O_CREAT | os.O_SYNC)
    descriptors.append(os.open(path(), flags | pick(0, 0, os.O_NOFOLLOW), pick(0o644, 0o700)))


def use_descriptor():
    if not descriptors:
        return open_descriptor()
    fd = pick(*descriptors)
    if os.path.isdir(fd):
        return os.fsync(fd)
    return pick(
        lambda: os.write(fd, text().encode()),
        lambda: os.pwrite(fd, b"at", pick(0, 7, -1)),
        lambda: os.read(fd, pick(1, 100, -1)),
        lambda: os.pread(fd, 5, 2),
        lambda: os.lseek(fd, pick(0, 2, -3), pick(0, 1, 2)),
        lambda: os.ftruncate(fd, pick(0, 9)),
        lambda: (os.fdatasync(fd), described(os.fstat(fd))),
        lambda: (descriptors.remove(fd), os.close(fd)),
    )()


def replace_through_a_temporary():
    with tempfile.NamedTemporaryFile("w", dir=".", delete=False) as file:
        file.write(text())
    try:
        os.replace(file.name, plain())
    except OSError as error:
        os.unlink(file.name)
        return error.errno


def scratch():
    with tempfile.TemporaryDirectory(dir=".") as folder, tempfile.TemporaryFile(dir=folder) as file:
        Path(folder, "x/y").mkdir(parents=True)
        return file.write(b"kept"), file.seek(0), file.read()


def scan():
    with os.scandir(pick(".", path())) as entries:
        return sorted((each.name, each.path, each.is_dir(), each.is_file(), each.is_symlink()) for each in entries)


USES = [
    *[open_stream, use_stream, use_stream] * 4,
    *[open_descriptor, use_descriptor, use_descriptor] * 2,
    replace_through_a_temporary,
    scratch,
    scan,
    lambda: os.mkdir(path(), pick(0o777, 0o700)),
    lambda: os.makedirs(plain(), exist_ok=pick(True, False)),
    lambda: os.rmdir(path()),
    lambda: os.remove(path()),
    lambda: os.rename(path(), path()),
    lambda: os.link(plain(), path()),
    lambda: os.symlink(plain(), path()),
    lambda: os.readlink(path()),
    lambda: os.chmod(plain(), pick(0o755, 0o700, 0o500)),
    lambda: os.access(pick("", path()), pick(os.F_OK, os.W_OK)),
    lambda: os.utime(path(), (1000, 2000.5)),
    lambda: os.truncate(plain(), pick(0, 3)),
    lambda: described(pick(os.stat, os.lstat)(path())),
    lambda: os.path.relpath(os.path.realpath(plain())),
    lambda: Path(plain()).write_text(text()),
    lambda: Path(plain()).read_bytes(),
    lambda: sorted(map(str, Path().rglob("*a"))),
    lambda: pick(shutil.copyfile, shutil.copy2, shutil.move)(plain(), plain()),
    lambda: shutil.rmtree(plain(), ignore_errors=True),
]


def outcome(use):
    try:
        return ascii(use())
    except OSError as error:
        return f"{type(error).__name__} {error.errno} {error.filename!a} {error.filename2!a}".replace(os.getcwd(), "")
    except ValueError as error:
        return type(error).__name__


def tree():
    names = sorted(os.path.join(folder, name) for folder, folders, names in os.walk(".") for name in folders + names)
    return [(name, described(os.lstat(name)), outcome(Path(name).read_bytes)) for name in names]


if real_folder and os.getuid() == 0:
    os.chown(real_folder[0], NOBODY, NOBODY)
    os.setuid(NOBODY)
os.umask(0o022)
for seed in range(int(first_seed), int(first_seed) + int(count)):
    rng.seed(seed)
    if real_folder:
        os.chdir(tempfile.mkdtemp(dir=real_folder[0]))
        os.chmod(".", 0o755)
    else:
        guest.enter(modelled_guest())
        os.mkdir("base")
        os.chdir("base")
    for _ in range(CALLS):
        use = pick(*USES)
        send(report=f"seed {seed}, line {use.__code__.co_firstlineno}: {outcome(use)}")
    # The tree is read before the files are closed, as a kill would leave it.
    send(report=f"seed {seed}: {outcome(tree)}")
    while streams:
        outcome(streams.pop().close)
    while descriptors:
        os.close(descriptors.pop())

"""Turns open and the os module into the modelled disk's primitives. pathlib, shutil and tempfile are built on those."""

from killpoint.shim.files import descriptors, names, streams


def install() -> None:
    descriptors.install()
    names.install()
    streams.install()

    # Only now, since they keep references to the functions that they find.
    import shutil
    import tempfile

    vars(shutil).update(_USE_CP_SENDFILE=False, _USE_CP_COPY_FILE_RANGE=False)
    # Otherwise the first guest alone would try a write there.
    tempfile.tempdir = "/tmp"

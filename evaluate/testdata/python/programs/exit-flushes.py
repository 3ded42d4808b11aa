# recorded \(runs\): left and flushed$
import atexit
import os
import sys
from pathlib import Path


def main(harness):
    global file
    if os.path.exists("left") and (text := Path("left").read_text()):
        harness.call("test", "fail", text)
    file = open("left", "w")  # noqa: SIM115
    file.write("left")
    atexit.register(file.write, " and flushed")
    sys.exit(3)

# : signalled SIGTERM | once: finished
import signal
from pathlib import Path


def main(harness):
    with open("file", "w") as file:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            file.write("once")
            file.flush()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            return
        except KeyboardInterrupt:
            pass
    harness.call("test", "say", Path("file").read_text())

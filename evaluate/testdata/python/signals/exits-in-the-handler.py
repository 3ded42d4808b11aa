# finally: exited exit code 0
import signal
import sys
import time


def main(harness):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        time.sleep(3600)
    finally:
        harness.call("test", "say", "finally")

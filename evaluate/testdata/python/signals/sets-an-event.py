# a handler woken: finished | a slept handler: finished
import signal
import threading


def main(harness):
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: (harness.call("test", "say", "handler"), stop.set()))
    harness.call("test", "say", "a")
    harness.call("test", "say", "woken" if stop.wait(3600) else "slept")

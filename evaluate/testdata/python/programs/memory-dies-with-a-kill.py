# ^pass: $
import contextvars
import decimal
import logging
import os
import signal
import sys
import threading

calls, lock, variable = [], threading.Lock(), contextvars.ContextVar("variable")


def main(harness):
    log = logging.getLogger("worker")
    assert not calls and not log.handlers and not logging.root.handlers and "kept" not in sys.modules
    assert decimal.getcontext().prec == 28 and os.getcwd() == "/tmp" and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    calls.append(1)
    logging.basicConfig(level=logging.INFO)
    log.addHandler(logging.FileHandler("log"))
    sys.modules["kept"] = sys
    decimal.getcontext().prec = 3
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.chdir("/")
    with lock:
        log.info("started")
        harness.call("test", "echo", 1)

# ^pass: $
import atexit
import os


def main(harness):
    assert not os.path.exists("cleaned"), "a kill ran the cleanup"
    atexit.register(os.mkdir, "cleaned")
    for _ in range(1000):
        try:
            harness.call("test", "echo", 1)
            break
        except BaseException:
            try:
                os.mkdir("cleaned")
            except BaseException:
                continue
    atexit.unregister(os.mkdir)

# ^pass: $
import queue
import threading
import time
from datetime import UTC, date, datetime, timedelta


def main(harness):
    began, wall, tick = datetime.now(UTC), time.time(), time.monotonic()
    assert type(began) is datetime and date.today() == date(2024, 1, 1) and time.strftime("%Y") == "2024"
    time.sleep(3600)
    harness.call("test", "echo", 1)
    assert not threading.Event().wait(60)
    try:
        queue.SimpleQueue().get(timeout=0.5)
    except queue.Empty:
        pass
    assert time.time() - wall >= 3660.5 and abs(time.monotonic() - tick - (time.time() - wall)) < 1e-3
    assert datetime.now(UTC) - began >= timedelta(hours=1)
    deadline = time.perf_counter() + 0.003
    while time.perf_counter() < deadline:
        pass

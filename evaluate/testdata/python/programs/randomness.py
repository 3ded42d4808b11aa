# ^pass: $
import os
import random
import secrets
import tempfile
import uuid


def main(harness):
    drawn = {
        "random": random.random(),
        "Random": random.Random().random(),
        "urandom": os.urandom(8).hex(),
        "secrets": secrets.token_hex(),
        "uuid1": str(uuid.uuid1()),
        "uuid4": str(uuid.uuid4()),
        "hash": str(hash("order-7")),
        "id": id(harness),
        "pid": os.getpid(),
        "tempfile": tempfile.mktemp(),
    }
    harness.call("test", "once", drawn)
    harness.call("test", "echo", list({"a", "b", "c", "d"}))
    random.seed(7)
    assert random.random() == 0.32383276483316237 and hash(7) == 7 and hash("a") == hash("a")
    os.kill(os.getpid(), 0)

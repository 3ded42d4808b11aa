# (?s)^pass: .*fallback: it changes json
import json


def main(harness):
    assert not hasattr(json, "kept")
    harness.call("test", "echo", 1)
    harness.call("test", "echo", 2)
    json.kept = True

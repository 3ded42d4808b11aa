# (?s)^pass: .*fallback: it imports sqlite3
import sqlite3


def main(harness):
    harness.call("test", "echo", sqlite3.connect(":memory:").execute("select 1").fetchone())

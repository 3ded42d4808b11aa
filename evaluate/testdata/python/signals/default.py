# a b: signalled SIGTERM | a: signalled SIGTERM
def main(harness):
    try:
        harness.call("test", "say", "a")
        harness.call("test", "say", "b")
    finally:
        harness.tell("test", "say", "finally")

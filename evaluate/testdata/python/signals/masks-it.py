# a b: signalled SIGTERM
import signal


def main(harness):
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    harness.call("test", "say", "a")
    harness.call("test", "say", "b")
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])

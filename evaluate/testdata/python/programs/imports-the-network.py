# ^fail: it fails scope\nscope \(\): worker.py:7 imports urllib.request, a network module
import socket
from urllib.parse import quote


def unused():
    from urllib import request

    return request


def main(harness):
    harness.call("test", "echo", quote(socket.gethostname()))

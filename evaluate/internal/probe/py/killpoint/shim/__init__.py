"""The shim for Python: it turns what a program asks of the world into the turns of docs/protocol.md."""

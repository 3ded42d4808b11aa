"""What a packet's driver.py imports. The template's killpoint.pyi documents it."""

from killpoint.shim.harness import Harness, ServiceError

__all__ = ["Harness", "ServiceError"]

"""What a packet's driver is handed. The template's killpoint.pyi documents it."""

import errno
import importlib
from typing import Any

from killpoint.shim.guest import DATA, Guest


class ServiceError(Exception):
    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields.get("message", ""))
        self.code: str | None = fields.get("code")
        self.fields = fields


def _exception(fields: dict[str, Any]) -> Exception:
    number = getattr(errno, str(fields.get("code")), None)
    return OSError(number, fields.get("message", "")) if isinstance(number, int) else ServiceError(fields)


class Harness:
    data_folder = DATA

    def __init__(self, guest: Guest) -> None:
        self._guest = guest
        self.input: Any = guest.orders.get("input")

    @property
    def boot_id(self) -> str:
        return f"boot-{self._guest.identity('boot') + 1}"

    def load(self, file: str | None = None) -> Any:
        guest = self._guest
        name = (file or guest.orders["main"]).removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        if guest.progress == "driver":
            guest.progress = "loading"
        module = importlib.import_module(name)
        guest.progress = "loaded"
        return module

    def call(self, service: str, method: str, *args: object) -> Any:
        reply = self._guest.ask(service, method, args)
        if "error" in reply:
            raise _exception(reply["error"])
        return reply.get("value")

    def tell(self, service: str, method: str, *args: object) -> None:
        self._guest.tell(service, method, args)

    def note(self, name: str, value: object = None) -> None:
        self._guest.tell("$note", name, [value])

    def sleep(self, seconds: float, at_most: float | None = None) -> None:
        self._guest.wait(seconds, slack=0 if at_most is None else at_most - seconds)

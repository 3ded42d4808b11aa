"""The types of a packet's driver.py, which defines `drive(harness: Harness)`. killpoint.d.ts has the referee's."""

from typing import Any

class ServiceError(Exception):
    """The referee's `world.reject(message, fields)`."""

    code: str | None
    fields: dict[str, Any]

class Harness:
    # The scenario's input for this process.
    input: Any
    # The only writable folder, and the working directory. All processes share it.
    data_folder: str

    @property
    def boot_id(self) -> str:
        """Differs after each power cut."""

    def load(self, file: str | None = None) -> Any:
        """Imports the main file, or another file of the repo."""

    def call(self, service: str, method: str, *args: object) -> Any:
        """Calls the referee's service, and waits for the reply. Values are JSON or bytes.

        A rejection raises ServiceError or, if its code is an errno's name, that OSError.
        So a lost call raises ConnectionResetError.
        """

    def tell(self, service: str, method: str, *args: object) -> None:
        """A call that gets no reply, and so can only be killed."""

    def note(self, name: str, value: object = None) -> None:
        """Tells the referee something, without waiting."""

    def sleep(self, seconds: float, at_most: float | None = None) -> None:
        """Waits in virtual time, while others run.

        Given `at_most`, which may be infinite, it lasts until a hidden message comes back,
        and grows while waiting brings no change. That is how to pause between polls.
        """

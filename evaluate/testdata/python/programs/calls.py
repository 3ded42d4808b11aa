# ^pass: $
import dataclasses


@dataclasses.dataclass(frozen=True)
class Row:
    key: str


def main(harness):
    ServiceError = harness.ServiceError
    value = {"text": harness.input["word"], "bytes": b"\0\xff", "list": [1.5, None, True]}
    assert harness.call("test", "echo", value) == value
    assert {Row("a"): 1}[Row("a")] == 1
    for code, kind in ("Conflict", ServiceError), ("ECONNRESET", ConnectionResetError):
        try:
            harness.call("test", "reject", code)
        except kind as error:
            assert kind is not ServiceError or (str(error), error.code, error.fields["status"]) == ("no", code, 409)
        else:
            raise AssertionError(code)

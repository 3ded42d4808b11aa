"""Runs one test command in a fresh copy of the repo."""

import contextlib
import errno
import os
import subprocess
from typing import TypedDict

from killpoint.shim.guest import DATA
from killpoint.supervisor.folder import empty, lay_out, read_start
from killpoint.supervisor.watchdog import Halt, Output, Overrun, Watchdog, kill_all

REPO = "/work/repo"
KEPT_BYTES = 1 << 20
EXIT_KILLED = 137


class Command(TypedDict):
    argv: list[str]
    # Each is NAME=value.
    env: list[str] | None
    files: dict[str, str | None]
    # Empty when the report is on standard output.
    reportFile: str
    seconds: int


def run_command(command: Command, watchdog: Watchdog) -> dict[str, object]:
    empty(DATA)
    lay_out(REPO, command["files"])
    stdout, stderr = outputs = [Output(KEPT_BYTES), Output(KEPT_BYTES)]
    result = _run(command, outputs, watchdog)
    result["stdout"] = result["report"] = stdout.close()
    result["stderr"] = stderr.close()
    if command["reportFile"]:
        result["report"] = ""
        with contextlib.suppress(OSError):
            result["report"] = read_start(f"{REPO}/{command['reportFile']}", KEPT_BYTES).decode(errors="replace")
    return result


def _run(command: Command, outputs: list[Output], watchdog: Watchdog) -> dict[str, object]:
    env = {"PATH": f"/work/probe/bin:{os.environ['PATH']}", "HOME": DATA, "NO_COLOR": "1"}
    env |= {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    env |= dict(pair.split("=", 1) for pair in command.get("env") or [])
    try:
        child = subprocess.Popen(
            command["argv"],
            cwd=REPO,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=outputs[0].childs_end,
            stderr=outputs[1].childs_end,
        )
    except FileNotFoundError as error:
        return {"notStarted": str(error)}
    except OSError as error:
        return {"halted": f"cannot start after what ran before it ({errno.errorcode.get(error.errno or 0)})"}
    finally:
        for output in outputs:
            os.close(output.childs_end)

    result: dict[str, object] = {}
    watchdog.watch(command["seconds"] * 1000)
    try:
        watchdog.wait_until(lambda: child.poll() is not None, outputs)
    except Overrun:
        result["timedOut"] = True
    except Halt as halt:
        result["halted"] = str(halt)
    kill_all()
    result["exitCode"] = child.returncode if child.wait() >= 0 else EXIT_KILLED
    # Process 1 inherits whatever the command left running.
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return result

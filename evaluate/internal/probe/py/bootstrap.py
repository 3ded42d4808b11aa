# The container's command line. It takes the probe's files from the first line of standard input,
# so that any Python image will do and no file has to be copied in through the engine.
import json
import os
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("it has Python " + sys.version.split()[0])
setup = json.loads(sys.stdin.buffer.readline())
for name, text in setup["files"].items():
    path = "/work/probe/" + name
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.write(text)
    os.chmod(path, 0o755)
sys.path[0] = "/work/probe"

from killpoint.supervisor.serve import serve  # noqa: E402

del sys.path[0]
serve(setup["limits"])

"""The yardstick as an Inspect AI task: ask for a patch, then run the supplied tests in a container."""

import json
import re
import shutil
import tempfile
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, scorer
from inspect_ai.solver import generate
from inspect_ai.util import subprocess

HERE = Path(__file__).resolve().parent
CONTAINER = json.loads((HERE / "container.json").read_text())
# Nothing in test/ is taken, so the tests stay as supplied.
SOURCE_FILE = re.compile(r"^### (?!test/)(\S+)\n\n```js\n(.*?)^```$", re.MULTILINE | re.DOTALL)
TESTS_FAILED = 1


@scorer(metrics=[accuracy()])
def supplied_tests():
    async def score(state, target):
        repo = Path(tempfile.mkdtemp(dir=HERE))
        shutil.copytree(HERE / "repo", repo, dirs_exist_ok=True)
        for path, content in SOURCE_FILE.findall(state.output.completion):
            (repo / path).parent.mkdir(parents=True, exist_ok=True)
            (repo / path).write_text(content)

        result = await subprocess([word.replace("{repo}", str(repo)) for word in CONTAINER])
        if result.returncode not in (0, TESTS_FAILED):
            raise RuntimeError(result.stderr)
        return Score(value=CORRECT if result.success else INCORRECT)

    return score


@task
def ack_before_write(count: int):
    message = (HERE / "message.txt").read_text()
    dataset = [Sample(input=message) for _ in range(count)]
    return Task(dataset=dataset, solver=generate(), scorer=supplied_tests())

"""Parses the candidate's files, with the Python that will run them, and runs none.

Parsing happens in a fork, since a file can take any time or memory.
"""

import ast
import binascii
import contextlib
import marshal
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from killpoint.shim.modules import PROGRAM, Compiled
from killpoint.supervisor.watchdog import Halt, Output, Overrun, Watchdog

MAX_PARSING_MS = 4000
MAX_RESULT_BYTES = 32 << 20
IMPORTING_FUNCTIONS = ("__import__", "import_module")
# Stands for a module whose name is known only when the program runs.
COMPUTED = "?"

Files = Mapping[str, str | None]


def compile_program(files: Files, watchdog: Watchdog) -> dict[str, Compiled]:
    """Compiles each module once for all processes. One that does not compile is left for its import to find."""

    def work() -> dict[str, Compiled]:
        compiled = {}
        for name, content in files.items():
            if name.endswith(".py"):
                with contextlib.suppress(Exception):
                    path = f"{PROGRAM}/{name}"
                    tree = ast.parse(binascii.a2b_base64(content or ""), path)
                    imports = [module for module, _, runs in imports_of(tree) if runs]
                    compiled[path] = (compile(tree, path, "exec"), imports)
        return compiled

    return _in_a_fork(work, watchdog) or {}


def inspect(files: Files, repo: list[str], watchdog: Watchdog) -> dict[str, dict[str, object]]:
    """Says of each file what a referee's `submission.sources` holds. repo lists every path."""
    own = {part.removesuffix(".py") for path in repo if path.endswith(".py") for part in path.split("/")}
    facts = _in_a_fork(lambda: {name: _facts(name, content, own) for name, content in files.items()}, watchdog)
    return facts or {name: _unreadable(f"{name}: the code is too much for the parser") for name in files}


def _unreadable(why: str) -> dict[str, object]:
    return {"error": why, "imports": [], "exports": [], "globals": []}


def _facts(name: str, content: str | None, own: set[str]) -> dict[str, object]:
    try:
        tree = ast.parse(binascii.a2b_base64(content or ""), name)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return _unreadable(f"{name}: {error}")
    imports = sorted(imports_of(tree), key=lambda each: each[1])
    return {
        "imports": [
            {"path": module, "line": line, "kind": _origin(module, own) if runs else "type"}
            for module, line, runs in imports
            if module != COMPUTED
        ],
        "computedImports": any(module == COMPUTED for module, _, _ in imports),
        "exports": sorted(_defined_names(tree)),
        "globals": sorted(_members_used(tree)),
    }


def _origin(module: str, own: set[str]) -> str:
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        return "standard"
    return "repo" if top in own or not top else "package"


def imports_of(tree: ast.AST) -> Iterator[tuple[str, int, bool]]:
    """Gives each import's dotted name, its line, and whether it can run. `from a import b` is "a.b"."""
    nodes = [(tree, True)]
    while nodes:
        node, runs = nodes.pop()
        match node:
            case ast.Import(names):
                yield from ((each.name, node.lineno, runs) for each in names)
            case ast.ImportFrom(module, names, level):
                prefix = "." * level + (f"{module}." if module else "")
                yield from ((prefix + each.name, node.lineno, runs) for each in names)
            case ast.Call(ast.Name(called) | ast.Attribute(attr=called), args) if called in IMPORTING_FUNCTIONS:
                name = args[0].value if args and isinstance(args[0], ast.Constant) else None
                yield name if isinstance(name, str) else COMPUTED, node.lineno, runs
            case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"), body, orelse):
                nodes += [(child, False) for child in body] + [(child, runs) for child in orelse]
                continue
        nodes += [(child, runs) for child in ast.iter_child_nodes(node)]


def _defined_names(tree: ast.Module) -> set[str]:
    names = set()
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names |= {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return names


def _members_used(tree: ast.Module) -> set[str]:
    """What the file reads from the modules that it imports whole, such as "os.environ"."""
    nodes = list(ast.walk(tree))
    modules = {each.asname or each.name: each.name for n in nodes if isinstance(n, ast.Import) for each in n.names}
    return {
        f"{modules[node.value.id]}.{node.attr}"
        for node in nodes
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in modules
    }


def _in_a_fork(work: Callable[[], Any], watchdog: Watchdog) -> Any:
    """Gives what work returns, or None if it breaks a limit."""
    result = Output(MAX_RESULT_BYTES)
    pid = os.fork()
    if pid == 0:
        try:
            warnings.simplefilter("ignore")
            with open(result.childs_end, "wb") as pipe:
                marshal.dump(work(), pipe)
        finally:
            os._exit(0)
    os.close(result.childs_end)
    watchdog.reset()
    watchdog.watch(MAX_PARSING_MS)
    try:
        watchdog.wait_until(lambda: not result.open, [result])
        return marshal.loads(result.kept)
    except (Halt, Overrun, EOFError, ValueError):
        return None
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        result.close()
        watchdog.reset()

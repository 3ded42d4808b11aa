"""Runs the unittest cases in one file and prints TAP, which unittest cannot do by itself."""

import contextlib
import os
import runpy
import sys
import unittest

sys.path.append(os.getcwd())

# What the code under test prints must stay out of the report.
report = sys.stdout
with contextlib.redirect_stdout(sys.stderr):
    tests = [
        test
        for value in runpy.run_path(sys.argv[1]).values()
        if isinstance(value, type) and issubclass(value, unittest.TestCase)
        for test in unittest.defaultTestLoader.loadTestsFromTestCase(value)
    ]
    print(f"1..{len(tests)}", file=report)
    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        test.run(result)
        name = " > ".join(test.id().split(".")[-2:])
        status = "ok" if result.wasSuccessful() else "not ok"
        directive = " # SKIP" if result.skipped else ""
        print(f"{status} {number} - {name}{directive}", file=report, flush=True)
        for _, trace in result.failures + result.errors:
            cause = next(line for line in trace.splitlines()[1:] if not line.startswith(" "))
            print(f"# {cause}", file=report, flush=True)

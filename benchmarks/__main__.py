"""Runs the benchmark that the first argument names."""

import importlib
import sys

from xpmatrix.errors import UsageError

NAMES = (
    *("speed", "stages", "scale", "exhaustive", "profiles", "pages", "graphs", "steadiness"),
    *("mutation", "second_mutants", "optimisers", "releases", "peer", "blame"),
    *("lawful", "seeds", "scripts"),
)

if len(sys.argv) < 2 or sys.argv[1] not in NAMES:
    raise SystemExit(f"name a benchmark: {', '.join(NAMES)}")
try:
    importlib.import_module(f"benchmarks.{sys.argv.pop(1)}").main()
except UsageError as error:
    raise SystemExit(str(error)) from None

"""Runs the benchmark that the first argument names."""

import importlib
import sys

NAMES = ("speed", "scale", "mutation", "lawful", "seeds", "peer", "releases", "scripts")

if len(sys.argv) < 2 or sys.argv[1] not in NAMES:
    raise SystemExit(f"name a benchmark: {', '.join(NAMES)}")
importlib.import_module(f"benchmarks.{sys.argv.pop(1)}").main()

"""NumPy behind an optimiser, with wrong and lawful rewrites. Nothing here reads the suites."""

from benchmarks.rewrites.lawful import LAWFUL
from benchmarks.rewrites.namespace import Rewriting, Tally
from benchmarks.rewrites.rule import Rule
from benchmarks.rewrites.wrong import WRONG

__all__ = ["LAWFUL", "WRONG", "Rewriting", "Rule", "Tally"]

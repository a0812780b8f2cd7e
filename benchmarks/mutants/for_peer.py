"""As a module for other tools: NumPy with the mutant that XPM_MUTANT names, if any.

A tool may hold on to a function, so each one looks in `planted` whenever it is called.
"""

import functools
import os
from typing import Any

from benchmarks.mutants.formulas import Function
from benchmarks.mutants.kinds import FUNCTIONS, named
from benchmarks.mutants.namespace import numpy_with, right_function

planted: dict[str, Function] = {}
if _name := os.environ.get("XPM_MUTANT"):
    planted[_name.partition(":")[0]] = named(_name).function


def _replaceable(op: str) -> Function:
    right = right_function(op)

    @functools.wraps(right)
    def function(*args: Any, **kwargs: Any) -> Any:
        return planted.get(op, right)(*args, **kwargs)

    return function


_namespace = numpy_with({op: _replaceable(op) for op in (*FUNCTIONS, *planted)})
globals().update({k: v for k, v in vars(_namespace).items() if k not in globals()})

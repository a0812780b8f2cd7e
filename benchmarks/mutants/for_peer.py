"""As a module for other tools: NumPy with the mutants that are `planted`.

A tool may hold on to a function, so each one looks there whenever it is called.
"""

import functools
from typing import Any

from benchmarks.mutants.formulas import Function
from benchmarks.mutants.kinds import FUNCTIONS
from benchmarks.mutants.namespace import numpy_with, right_function

planted: dict[str, Function] = {}


def _replaceable(op: str) -> Function:
    right = right_function(op)

    @functools.wraps(right)
    def function(*args: Any, **kwargs: Any) -> Any:
        return planted.get(op, right)(*args, **kwargs)

    return function


_namespace = numpy_with({op: _replaceable(op) for op in FUNCTIONS})
globals().update({k: v for k, v in vars(_namespace).items() if k not in globals()})

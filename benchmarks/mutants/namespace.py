"""NumPy with some functions or operators replaced."""

import operator
import types
from typing import Any

import ml_dtypes
import numpy as np

from benchmarks.mutants import formulas
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.operators import as_function, asarray_with, is_operator

_REPAIRS = {
    "sort": formulas.sort,
    "argsort": formulas.argsort,
    "linalg.eig": formulas.eig,
    "linalg.eigvals": formulas.eigvals,
}


def right_function(op: str) -> Function:
    if is_operator(op):
        return as_function(op)
    function: Function = _REPAIRS.get(op) or operator.attrgetter(op)(np)
    return function


def numpy_with(replaced: dict[str, Function]) -> Any:
    top, extensions = _view(np), {"linalg": _view(np.linalg), "fft": _view(np.fft)}
    vars(top).update(extensions, bfloat16=ml_dtypes.bfloat16)
    operators = {op: function for op, function in replaced.items() if is_operator(op)}
    functions = {op: function for op, function in replaced.items() if op not in operators}
    if operators:
        functions["asarray"] = asarray_with(operators)
    for op, function in (_REPAIRS | functions).items():
        extension, _, name = op.rpartition(".")
        setattr(extensions.get(extension, top), name, function)
    return top


def _view(module: types.ModuleType) -> types.ModuleType:
    view = types.ModuleType(module.__name__)
    vars(view).update(vars(module))
    return view

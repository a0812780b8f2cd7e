"""NumPy with some functions replaced."""

import operator
import types
from typing import Any

import numpy as np

from benchmarks.mutants import formulas
from benchmarks.mutants.formulas import Function

_REPAIRS = {
    "sort": formulas.sort,
    "argsort": formulas.argsort,
    "linalg.eig": formulas.eig,
    "linalg.eigvals": formulas.eigvals,
}


def right_function(op: str) -> Function:
    function: Function = _REPAIRS.get(op) or operator.attrgetter(op)(np)
    return function


def numpy_with(replaced: dict[str, Function]) -> Any:
    top, extensions = _view(np), {"linalg": _view(np.linalg), "fft": _view(np.fft)}
    vars(top).update(extensions)
    for op, function in {**_REPAIRS, **replaced}.items():
        extension, _, name = op.rpartition(".")
        setattr(extensions.get(extension, top), name, function)
    return top


def _view(module: types.ModuleType) -> types.ModuleType:
    view = types.ModuleType(module.__name__)
    vars(view).update(vars(module))
    return view

"""As a module for other tools: NumPy with the mutant that XPM_MUTANT names, if any."""

import os

from benchmarks.mutants.catalog import mutants
from benchmarks.mutants.namespace import numpy_with

_name = os.environ.get("XPM_MUTANT", "")
_op = _name.partition(":")[0]
_chosen = {_op: next(m for m in mutants([_op]) if m.name == _name).mutation.function} if _op else {}
globals().update({k: v for k, v in vars(numpy_with(_chosen)).items() if k not in globals()})

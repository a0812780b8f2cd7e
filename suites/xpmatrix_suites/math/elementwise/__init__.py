"""Records: the elementwise functions, and the operators that stand for them."""

from . import arithmetic, clip, logic, powers, rounding, trigonometry
from .spellings import records

_FAMILIES = (arithmetic, logic, powers, rounding, trigonometry)
FUNCTIONS = {function.name: function for family in _FAMILIES for function in family.FUNCTIONS}
OPS = (*clip.OPS, *(op for function in FUNCTIONS.values() for op in records(function)))

"""Records: the elementwise functions, each followed by the operators that stand for it."""

from xpmatrix_suites.math.elementwise import arithmetic, logic, powers, rounding, trigonometry
from xpmatrix_suites.math.elementwise.clip import CLIP
from xpmatrix_suites.math.elementwise.spellings import records

_FAMILIES = (arithmetic, logic, powers, rounding, trigonometry)
FUNCTIONS = {function.name: function for family in _FAMILIES for function in family.FUNCTIONS}

_RECORDS = {name: records(function) for name, function in FUNCTIONS.items()} | {"clip": [CLIP]}
OPS = tuple(op for name in sorted(_RECORDS) for op in _RECORDS[name])

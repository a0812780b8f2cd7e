"""Records: the elementwise functions, each followed by the operators that share its cases."""

from xpmatrix.ops.record import Op
from xpmatrix_suites.math.elementwise.clip import CLIP
from xpmatrix_suites.math.elementwise.functions import FUNCTIONS
from xpmatrix_suites.math.elementwise.spellings import spellings

OPS: tuple[Op, ...] = tuple(
    CLIP if spelling.name == CLIP.name else spelling.record()
    for function in FUNCTIONS.values()
    for spelling in spellings(function)
)

"""Every ordered pair of the commonly fused ops, and each of them on edge shapes."""

import functools
import itertools
from collections.abc import Iterator

from .build import FLOATS, Chain, Sketch, family, placed, with_specials
from .steps import ARITHMETIC, ELEMENTWISE, FUNCTIONS, MOVES, REDUCTIONS, STEPS, chain

# With equal sides, a rewrite that mixes up axes still runs, and only its values tell.
CUBE, SQUARE = (3, 3, 3), (4, 4)
_DTYPES = (*FLOATS, "int32")
EDGE_SHAPES = ((), (1,), (1, 1), (0, 3), (3, 0), (2, 1, 2, 1, 2))
_FUSED_MOST = ("add a bias", "scale", "transpose", "relu", "matmul")


def _pairs(firsts: dict[str, Chain]) -> Iterator[Sketch]:
    for first, second in itertools.product(firsts, STEPS):
        sketch = placed(chain(STEPS[first], STEPS[second]), CUBE, SQUARE)
        yield sketch
        if first in ELEMENTWISE and second in ELEMENTWISE:
            yield with_specials(sketch)


def _on_edge_shapes() -> Iterator[Sketch]:
    for turn, (shape, name) in enumerate(itertools.product(EDGE_SHAPES, STEPS)):
        other = STEPS[_FUSED_MOST[turn % len(_FUSED_MOST)] if len(shape) > 1 else "scale"]
        yield placed(chain(STEPS[name], other), shape)
        yield placed(chain(other, STEPS[name]), shape)


_GROUPS = {"arithmetic": ARITHMETIC, "functions": FUNCTIONS, "moves": MOVES, "sums": REDUCTIONS}
OPS = (
    *(
        family(f"pairs.{name}", functools.partial(_pairs, firsts), _DTYPES, section="pairs")
        for name, firsts in _GROUPS.items()
    ),
    family("pairs.edge_shapes", _on_edge_shapes, ("float32",), section="pairs"),
)

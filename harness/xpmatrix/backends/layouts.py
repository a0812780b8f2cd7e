"""Other ways to hand a backend the same elements: memory layouts, and named dimensions."""

from collections.abc import Sequence

import numpy as np

from xpmatrix.backends.stray_memory import between_margins
from xpmatrix.model import Array, Variant

NAMED_DIMS = "named-dims"
LAYOUTS = (
    Variant("fortran", "layout", min_rank=2),
    Variant("strided", "layout"),
    Variant("reversed", "layout"),
)


def lay_out(inputs: Sequence[Array], variant: str) -> list[Array]:
    """Copies of the inputs, in the memory layout that the variant names."""
    return [_copy(array, variant, position) for position, array in enumerate(inputs)]


def _copy(array: Array, layout: str, position: int) -> Array:
    """`reversed` turns the first input only, so that operands' layouts differ."""
    if array.ndim and layout == "strided":
        spaced = np.zeros((*array.shape[:-1], array.shape[-1] * 2 + 1), array.dtype)
        spaced = between_margins(spaced)[..., 1::2]
        spaced[...] = array
        return spaced
    if array.ndim and layout == "reversed" and position == 0:
        return np.flip(between_margins(np.flip(array)))
    return between_margins(array, fortran=layout in ("fortran", "reversed"))


def argument_shapes(inputs: Sequence[Array], variant: str) -> list[tuple[int | str, ...]]:
    """Static shapes, or one name per distinct length; a 1 stays static, since it broadcasts."""
    names: dict[int, str] = {}
    kind, *only = variant.split(".")

    def side(n: int) -> int | str:
        named = kind == NAMED_DIMS and n != 1 and (not only or str(n) in only)
        return names.setdefault(n, f"N{len(names)}") if named else n

    return [tuple(map(side, array.shape)) for array in inputs]


def naming(lengths: Sequence[int]) -> str:
    """The variant that names the dimensions of these lengths alone."""
    return ".".join([NAMED_DIMS, *map(str, lengths)])

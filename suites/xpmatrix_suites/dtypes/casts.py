"""Every pair of dtypes under `astype`, at the limits of both. Each target is a check."""

from collections.abc import Iterator

import numpy as np

from xpmatrix.dtypes._standard import ALL
from xpmatrix.inputs import Fill, extreme_values, special_values
from xpmatrix.model import Array, Call, DType, call, dtype_info
from xpmatrix.ops import Case, Cost, declare
from xpmatrix_suites.math.arrays.conversion import astype, has_fixed_cast


def _limits(source: str, target: str) -> Array:
    """The source's own, and its nearest values on both sides of the target's."""
    info = dtype_info(target)
    own = np.concatenate([special_values(source), extreme_values(source)])
    if not dtype_info(source).real_floating or info.boolean:
        return own
    tiny = [info.limits.tiny] if info.floating else []
    ends = np.array([info.limits.min, info.limits.max, *tiny], source)
    around = [np.nextafter(ends, side) for side in (-np.inf, np.inf)]
    inside = np.concatenate([ends, *around])
    return np.concatenate([own, np.trunc(inside) if info.integer else inside])


def _sweep(fill: Fill) -> Iterator[Call | Case]:
    for target in ALL:
        x = _limits(fill.dtype, target)
        fixed = has_fixed_cast(x, target)
        if fixed.any():
            yield call("astype", x[fixed], DType(target))
        if not fixed.all():
            yield Case(call("astype", x[~fixed], DType(target)), cost=Cost.EXTRA)


def _target(asked: Call) -> str:
    return f"to-{asked.args[1].name}"


OPS = (
    declare("astype", astype, sweep=_sweep, section="rules", classify=_target, varies_all=False),
)

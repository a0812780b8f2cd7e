"""Whether a mutant's result is clearly wrong."""

from typing import Any

import numpy as np

from benchmarks.mutants.samples import arrays_of

_FAR = 1000
"""A witness is off by this many units of rounding, which is beyond every budget."""


def differ(good: Any, bad: Any, *, signed: bool = False) -> bool:
    good, bad = arrays_of(good), arrays_of(bad)
    return len(good) != len(bad) or any(
        a is not b and _differs(np.asarray(a), np.asarray(b), signed)
        for a, b in zip(good, bad, strict=True)
    )


def _differs(good: Any, bad: Any, signed: bool) -> bool:
    if (good.shape, good.dtype) != (bad.shape, bad.dtype):
        return True
    if good.dtype.kind not in "fc":
        return bool((good != bad).any())
    if signed and good.dtype.kind == "f":
        return bool(((good == 0) & (np.signbit(good) != np.signbit(bad))).any())
    finite = np.isfinite(good)
    scale = abs(good[finite]).max(initial=0)
    near = abs(good - bad) <= _FAR * np.finfo(good.dtype).eps * scale
    return bool((finite & ~near).any() or (np.isnan(good) & np.isfinite(bad)).any())

"""What a write to one array does to others."""

from typing import Any

import numpy as np


def shared_results(xp: Any, first: Any, second: Any) -> list[str] | None:
    """Whether a write to one of these results changes another. None where that cannot be read."""
    parts = [*first, *second] if isinstance(first, (tuple, list)) else [first, second]
    parts = [part for part in parts if hasattr(part, "ndim") and not isinstance(part, type)]

    def after_writing(part: Any, value: bool) -> list[Any]:
        try:
            part[...] = value if part.dtype == xp.bool else int(value)
        except Exception:
            return []  # An array that is never written to may share what it likes.
        return [xp.asarray(other, copy=True) for other in parts]

    try:
        for written, part in enumerate(parts):
            saved = xp.asarray(part, copy=True)
            zeros, ones = after_writing(part, False), after_writing(part, True)
            if zeros:
                part[...] = saved  # A library that keeps this result must not spoil later calls.
            for other, (before, after) in enumerate(zip(zeros, ones, strict=False)):
                if other != written and bool(xp.any((before != after) & (before == before))):
                    return [f"a write to result {written} of two calls changes result {other}"]
    except Exception:
        return None
    return []


def indexed(xp: Any, x: Any, key: list[int], dtype: str) -> Any:
    """By an array of NumPy, which a lazy library reads at once."""
    return x[np.array(key, dtype)]

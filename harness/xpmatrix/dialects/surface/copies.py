"""What the keyword `copy` does. Each probe gives its problems, then a plain call's result."""

from typing import Any

import numpy as np


def buffer(xp: Any, dtype: str, bare: bool) -> Any:
    """Six zeros, aligned as any library could wish. A `bare` buffer is no NumPy array."""
    raw, size = np.zeros(256, "uint8"), 6 * np.dtype(dtype).itemsize
    start = -raw.ctypes.data % 64
    array = raw[start : start + size].view(dtype)
    return array.data if bare else array


def sharing(
    xp: Any, name: str, source: Any, args: Any, keywords: Any, copy: bool | None
) -> tuple[list[str] | None, Any]:
    """Whether the result shares the memory of `source` as `copy` asks. None if that is hidden."""
    foreign = isinstance(source, memoryview | np.ndarray)
    memory: Any = np.asarray(source) if foreign else source

    def made(**asked: Any) -> Any:
        return getattr(xp, name)(source, *args, **keywords, **asked)

    def follows(result: Any) -> bool | None:
        first, seen = (0,) * result.ndim, []
        try:
            bool(result[first])  # A lazy array raises here, and a pending copy is completed.
            for value in (False, True):
                memory[...] = value if foreign or memory.dtype == xp.bool else int(value)
                seen.append(bool(result[first]))
        except Exception:
            return None
        return seen == [False, True]

    plain = made()
    # A library that narrows the dtype cannot share, and that is another check's finding.
    if (by_default := follows(plain)) is None or plain.dtype != keywords.get("dtype", plain.dtype):
        return None, plain
    if copy:
        return ["copy=True made no copy"] if follows(made(copy=True)) else [], plain
    try:
        shared = follows(made(copy=False))
    except Exception as error:
        needless = by_default and copy is False
        problem = f"{type(error).__name__} for copy=False, though the default makes no copy"
        return [problem] if needless else [], plain
    # Where no write shows in another array, a library may be copying only once it is written to.
    if not (foreign or (by_default and plain is not source) or follows(source[1:, ...])):
        return None, plain
    if copy is False:
        return ["copy=False made a copy"] if shared is False else [], plain
    wasteful = shared and False in (by_default, follows(made(copy=None)))
    return ["copy=None made a copy, though copy=False needs none"] if wasteful else [], plain


def needed_copy(xp: Any, source: Any, dtype: Any) -> tuple[list[str], Any]:
    """`source` has another dtype, to which no library can convert it in place."""
    converted = xp.asarray(source, dtype=dtype)
    try:
        xp.asarray(source, dtype=dtype, copy=False)
    except ValueError:
        return [], converted
    except Exception as error:
        return [f"{type(error).__name__} in place of ValueError for copy=False"], converted
    # A library that takes the two dtypes for one has converted nothing.
    unasked = converted.dtype == dtype and xp.asarray(source).dtype != dtype
    return ["copy=False made a copy in another dtype"] if unasked else [], converted


def same_array(xp: Any, x: Any, dtype: Any) -> tuple[list[str], Any]:
    result = xp.astype(x, dtype, copy=False)
    return [] if result is x else ["copy=False did not return the input itself"], result

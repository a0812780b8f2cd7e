"""Half precision computed in single and rounded once, as most libraries do."""

from typing import Any

import ml_dtypes
import numpy as np

from benchmarks.mutants.formulas import Function
from benchmarks.mutants.samples import arrays_of, map_arrays

HALVES = {"float16": np.dtype("float16"), "bfloat16": np.dtype(ml_dtypes.bfloat16)}
# Their answers follow from the dtype itself, or are views.
NOT_IN_SINGLE = ("nextafter", "astype", "reshape", "linalg.matrix_rank", "linalg.pinv")


def half_of(args: Any, kwargs: dict[str, Any]) -> Any:
    """The call's one floating dtype, if that is a half."""
    dtypes = {array.dtype for array in arrays_of((args, kwargs))}
    floating = {dtype for dtype in dtypes if dtype.kind not in "iub"}
    if kwargs.get("dtype") is not None:
        floating.add(np.dtype(kwargs["dtype"]))
    return floating.pop() if len(floating) == 1 and floating <= {*HALVES.values()} else None


def in_single(right: Function, *, rounds_scalars: bool = False) -> Function:
    def computed(*args: Any, **kwargs: Any) -> Any:
        if (half := half_of(args, kwargs)) is None:
            return right(*args, **kwargs)

        def widened(value: Any) -> Any:
            if rounds_scalars and type(value) in (int, float):
                return float(np.asarray(float(value)).astype(half))
            return map_arrays(value, lambda a: a.astype("float32") if a.dtype == half else a)

        wide = {key: widened(value) for key, value in kwargs.items()}
        if wide.get("dtype") is not None:
            wide["dtype"] = np.dtype("float32")
        result = right(*map(widened, args), **wide)
        return map_arrays(result, lambda a: a.astype(half) if a.dtype == "float32" else a)

    return computed

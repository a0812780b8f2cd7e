"""Bugs that libraries say they have fixed, in changelogs and the commits that these cite."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Release:
    version: str
    day: str
    """Nothing published after this day is installed."""


@dataclass(frozen=True)
class Bug:
    cell: str
    check: str
    """Where it belongs, since a cell may hold other faults."""
    claim: str


@dataclass(frozen=True)
class Fix:
    library: str
    before: Release
    after: Release
    bugs: list[Bug]


COMPANIONS = {"ndonnx": ["onnxruntime"]}
FIXES = [
    Fix("ndonnx", Release("0.6.1", "2024-08-23"), Release("0.7.0", "2024-08-23"), [
        Bug("math/__add__/float64/ndonnx", "scalar",
            "a Python scalar gets the narrowest dtype that holds it"),
    ]),
    Fix("ndonnx", Release("0.8.0", "2024-08-23"), Release("0.9.0", "2024-08-31"), [
        Bug("math/cumulative_sum/float32/ndonnx", "keywords",
            "include_initial is misapplied"),
    ]),
    Fix("ndonnx", Release("0.9.0", "2024-08-31"), Release("0.9.1", "2024-10-04"), [
        Bug("math/ones_like/float32/ndonnx", "named-dims",
            "the static shape stands in for the real one"),
    ]),
    Fix("ndonnx", Release("0.10.1", "2025-04-02"), Release("0.11.0", "2025-05-09"), [
        Bug("math/mean/float32/ndonnx", "keywords",
            "wrong for an axis outside -1 to 1"),
        Bug("math/var/float32/ndonnx", "high-rank",
            "wrong for an axis outside -1 to 1"),
    ]),
    Fix("ndonnx", Release("0.11.0", "2025-05-09"), Release("0.12.0", "2025-05-16"), [
        Bug("math/__mod__/float64/ndonnx", "ordinary",
            "wrong sign under a negative divisor"),
    ]),
    Fix("ndonnx", Release("0.12.0", "2025-05-16"), Release("0.13.0", "2025-05-28"), [
        Bug("math/roll/float32/ndonnx", "empty",
            "an empty array ends the process"),
        Bug("math/asarray/uint64/ndonnx", "extreme",
            "very large Python integers are mishandled"),
        Bug("math/where/float32/ndonnx", "scalar",
            "a Python scalar as second argument is mishandled"),
    ]),
    Fix("ndonnx", Release("0.13.0", "2025-05-28"), Release("0.14.0", "2025-07-22"), [
        Bug("math/__setitem__/float32/ndonnx", "ordinary",
            "an ellipsis before the key's end breaks the assignment"),
        Bug("math/__setitem__/float32/ndonnx", "boolean-mask",
            "a mask of two or more dimensions is mishandled"),
        Bug("math/arange/int64/ndonnx", "extreme",
            "wrong for very large bounds and steps"),
        Bug("math/max/int64/ndonnx", "extreme",
            "wrong for very large values"),
        Bug("math/minimum/int64/ndonnx", "extreme",
            "wrong for very large values"),
        Bug("math/clip/int64/ndonnx", "extreme",
            "wrong for very large values"),
    ]),
    Fix("ndonnx", Release("0.17.2", "2026-02-14"), Release("0.17.3", "2026-03-11"), [
        Bug("math/floor_divide/int64/ndonnx", "extreme",
            "wrong for very large integers"),
    ]),
    Fix("numpy", Release("2.0.0", "2024-06-28"), Release("2.1.0", "2024-08-19"), [
        Bug("math/floor/int32/numpy", "ordinary",
            "integers come back as floats"),
        Bug("math/nonzero/int32/numpy", "errors",
            "a zero-dimensional array is accepted"),
    ]),
    Fix("array-api-strict", Release("2.0", "2024-06-28"), Release("2.3", "2025-02-28"), [
        Bug("math/vecdot/complex128/array_api_strict", "ordinary",
            "the first operand is not conjugated"),
    ]),
    Fix("array-api-strict", Release("2.4.1", "2025-07-28"), Release("2.5", "2026-02-24"), [
        Bug("math/sign/complex128/array_api_strict", "special",
            "the sign of zero is not zero"),
    ]),
    Fix("array-api-strict", Release("2.6", "2026-07-10"), Release("2.6.1", "2026-07-28"), [
        Bug("math/asarray/float32/array_api_strict", "foreign",
            "another library's array loses its dtype"),
    ]),
    Fix("saiunit", Release("0.3.2", "2026-06-09"), Release("0.4.0", "2026-06-13"), [
        Bug("units/concatenate/float32/numpy", "value",
            "a ratio after a plain array keeps its scale, and axis=None is ignored"),
        Bug("units/divmod/float64/numpy", "value",
            "the scales of the units are not aligned"),
        Bug("units/floor_divide/float64/numpy", "value",
            "the scales of the units are not aligned"),
        Bug("units/isclose/float64/numpy", "value",
            "rtol depends on the unit"),
        Bug("units/interp/float64/numpy", "value",
            "left and right are read in the wrong unit"),
        Bug("units/prod/float64/numpy", "value",
            "the unit ignores where"),
        Bug("units/gradient/float64/numpy", "value",
            "a vector with a spacing gives a list of scalars"),
        Bug("units/deg2rad/float64/numpy", "value",
            "a quantity in degrees is converted twice"),
        Bug("units/linalg.trace/float64/numpy", "value",
            "a stack is summed along its first axes"),
        Bug("units/linalg.lstsq/float64/numpy", "value",
            "residuals and singular values lack their units"),
        Bug("units/linalg.vector_norm/float64/numpy", "value",
            "the count under ord=0 has a unit"),
        Bug("units/fft.fftfreq/float64/numpy", "value",
            "the factor of an unusual time unit is dropped"),
        Bug("units/Quantity.searchsorted/float64/numpy", "mismatch",
            "a plain number is accepted"),
        Bug("units/Quantity.__bool__/float64/numpy", "value",
            "truth is taken from the length"),
    ]),
]  # fmt: skip

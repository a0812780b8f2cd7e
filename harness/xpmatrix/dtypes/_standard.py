"""The dtypes of the Array API standard, its categories and its promotion table.

The functions extend the standard's rules to float16 and bfloat16.
"""

from collections.abc import Iterable

from xpmatrix.model import dtype_info

BOOL = ("bool",)
SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGER = SIGNED + UNSIGNED
REAL_FLOATING = ("float32", "float64")
COMPLEX = ("complex64", "complex128")
FLOATING = REAL_FLOATING + COMPLEX
REAL = INTEGER + REAL_FLOATING
NUMERIC = INTEGER + FLOATING
ALL = BOOL + NUMERIC
HALF = ("float16", "bfloat16")
"""Extensions: an op that takes float32 is tried on these too."""

NONE = ("none",)
"""The one dtype of an op that takes no data."""

# A result dtype may be named by its role; each backend says which dtype fills it.
DEFAULT_FLOAT = "real floating"
DEFAULT_COMPLEX = "complex floating"
DEFAULT_INT = "integral"
DEFAULT_UINT = "unsigned integral"
INDEX = "indexing"


def with_half(dtypes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(dtypes + HALF)) if "float32" in dtypes else dtypes


def bits(dtype: str) -> int:
    info = dtype_info(dtype)
    return int(info.limits.bits) * (2 if info.complex else 1) if info.numeric else 8


def real_of(dtype: str) -> str:
    """The dtype of the parts of a complex dtype; any other dtype is its own."""
    info = dtype_info(dtype)
    return str(info.limits.dtype) if info.complex else dtype


def complex_of(dtype: str) -> str:
    """The narrowest complex dtype of the standard that holds a floating one."""
    return dtype if dtype_info(dtype).complex else f"complex{max(bits(dtype), 32) * 2}"


def promote(first: str, second: str) -> str | None:
    """The standard's result dtype, or None where it leaves the pair to the implementation."""
    pair = (first, second)
    if first == second:
        return first
    one, other = map(dtype_info, pair)
    if one.floating and other.floating:
        narrow, wide = sorted(map(real_of, pair), key=bits)
        if narrow != wide and bits(narrow) == bits(wide):
            # Neither of float16 and bfloat16 holds the other, and libraries differ on the pair.
            return None
        return complex_of(wide) if one.complex or other.complex else wide
    if not (one.integer and other.integer):
        return None
    if one.signed == other.signed:
        return max(pair, key=bits)
    width = max(info.limits.bits * (2 if info.unsigned else 1) for info in (one, other))
    return f"int{width}" if width <= 64 else None


def promote_scalar(dtype: str, scalar: complex) -> str | None:
    """The result dtype of an array and a Python scalar, or None where the standard is silent."""
    info = dtype_info(dtype)
    if isinstance(scalar, bool):
        return dtype if info.boolean else None
    if info.floating and isinstance(scalar, complex):
        # It asks for the complex dtype of the same precision, and has none of half precision.
        return complex_of(dtype) if dtype in FLOATING else None
    if info.integer and isinstance(scalar, int):
        return dtype if info.limits.min <= scalar <= info.limits.max else None
    return dtype if info.floating else None


def partners(dtype: str, among: tuple[str, ...] = ALL) -> tuple[str, ...]:
    """The other dtypes that the standard promotes `dtype` with."""
    return tuple(other for other in among if other != dtype and promote(dtype, other))


def promote_all(dtypes: Iterable[str], scalars: Iterable[complex] = ()) -> str | None:
    """The result dtype of one or more arrays and any Python scalars, if the standard gives one."""
    common: str | None
    common, *others = dtypes
    for other in others:
        common = common and promote(common, other)
    for scalar in scalars:
        common = common and promote_scalar(common, scalar)
    return common

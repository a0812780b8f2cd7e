"""The dtypes of the Array API standard, its categories and its promotion table."""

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

NONE = ("none",)
"""The one dtype of an op that takes no data."""

# A result dtype may be named by its role; each backend says which dtype fills it.
DEFAULT_FLOAT = "real floating"
DEFAULT_COMPLEX = "complex floating"
DEFAULT_INT = "integral"
DEFAULT_UINT = "unsigned integral"
INDEX = "indexing"


def bits(dtype: str) -> int:
    return 8 if dtype == "bool" else int(dtype.lstrip("abcdefghijklmnopqrstuvwxyz"))


def real_of(dtype: str) -> str:
    """The dtype of the parts of a complex dtype; any other dtype is its own."""
    return f"float{bits(dtype) // 2}" if dtype in COMPLEX else dtype


def complex_of(dtype: str) -> str:
    return dtype if dtype in COMPLEX else f"complex{bits(dtype) * 2}"


def promote(first: str, second: str) -> str | None:
    """The standard's result dtype, or None where it leaves the pair to the implementation."""
    pair = (first, second)
    if first == second:
        return first
    if first in FLOATING and second in FLOATING:
        real = max(map(real_of, pair), key=bits)
        return complex_of(real) if first in COMPLEX or second in COMPLEX else real
    if first not in INTEGER or second not in INTEGER:
        return None
    if (first in SIGNED) == (second in SIGNED):
        return max(pair, key=bits)
    width = max(bits(dtype) * (2 if dtype in UNSIGNED else 1) for dtype in pair)
    return f"int{width}" if width <= 64 else None


def promote_scalar(dtype: str, scalar: complex) -> str | None:
    """The result dtype of an array and a Python scalar, or None where the standard is silent."""
    if isinstance(scalar, bool):
        return dtype if dtype == "bool" else None
    if dtype in FLOATING:
        return complex_of(dtype) if isinstance(scalar, complex) else dtype
    if dtype in INTEGER and isinstance(scalar, int):
        lowest = -(2 ** (bits(dtype) - 1)) if dtype in SIGNED else 0
        return dtype if lowest <= scalar < lowest + 2 ** bits(dtype) else None
    return None


def partners(dtype: str, among: tuple[str, ...] = ALL) -> tuple[str, ...]:
    """The other dtypes that the standard promotes `dtype` with."""
    return tuple(other for other in among if other != dtype and promote(dtype, other))

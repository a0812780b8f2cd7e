"""The order of dtypes, and lists of them folded into their kinds."""

from collections.abc import Collection, Iterable

_SIGNED = ("int8", "int16", "int32", "int64")
_UNSIGNED = tuple(f"u{name}" for name in _SIGNED)
_REAL = ("float32", "float64")
_COMPLEX = ("complex64", "complex128")
_STANDARD = ("bool", *_SIGNED, *_UNSIGNED, *_REAL, *_COMPLEX)
# Widest first, so that a list takes the fewest words.
_KINDS = {
    "numeric": _STANDARD[1:],
    "integers": _SIGNED + _UNSIGNED,
    "signed": _SIGNED,
    "unsigned": _UNSIGNED,
    "floats": _REAL,
    "complex": _COMPLEX,
}


def dtype_order(dtype: str) -> tuple[int, str]:
    return _STANDARD.index(dtype) if dtype in _STANDARD else len(_STANDARD), dtype


def fold_dtypes(dtypes: Iterable[str], extensions: Collection[str] = ()) -> list[str]:
    """Names for these dtypes, with one word for each kind that is complete."""
    words = {name: f"{name} (ext)" if name in extensions else name for name in dtypes}
    for kind, members in _KINDS.items():
        if all(words.get(member) == member for member in members):
            words |= dict.fromkeys(members, kind)
    return list(dict.fromkeys(words[name] for name in sorted(words, key=dtype_order)))

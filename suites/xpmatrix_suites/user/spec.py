"""What a user says of an input: ``NAME:DTYPE[SHAPE]:LOW..HIGH:UNIT``."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from xpmatrix.dtypes._standard import ALL, HALF
from xpmatrix.errors import UsageError, unknown_name
from xpmatrix.model import Shape, dtype_info

_HEAD = re.compile(r"\s*(\w+)\s*:\s*(\w+)\s*\[([^\]]*)\]\s*(?::(.*))?", re.DOTALL)
_FORM = (
    "write NAME:DTYPE[SHAPE], then :LOW..HIGH and :UNIT if needed, as in v:float32[N]:-80..30:mV"
)
_DEFAULT_RANGE = (-10, 10)
_MOST_ELEMENTS = 2**22


@dataclass(frozen=True)
class Spec:
    name: str
    dtype: str
    sides: tuple[int | str, ...]
    low: float
    high: float
    """Both are values of the dtype; of a complex one, they bound each part."""
    unit: str = ""

    def shape(self, lengths: Mapping[str, int]) -> Shape:
        return tuple(lengths[side] if isinstance(side, str) else side for side in self.sides)


def parse_specs(texts: Sequence[str]) -> tuple[Spec, ...]:
    specs = []
    for text in texts:
        try:
            specs.append(_parse(text))
        except UsageError as error:
            raise UsageError(f"the input {text!r}: {error}") from None
    names = [spec.name for spec in specs]
    if not names:
        raise UsageError(f"a function needs at least one input: {_FORM}")
    for name in (name for name in names if names.count(name) > 1):
        raise UsageError(f"two inputs are named {name}; give each a name of its own")
    return tuple(specs)


def _parse(text: str) -> Spec:
    if not (head := _HEAD.fullmatch(text)):
        raise UsageError(_FORM)
    name, dtype, sides = head[1], head[2].casefold(), _sides(head[3])
    if dtype not in ALL + HALF:
        raise unknown_name("dtype", head[2], ALL + HALF)
    rest = [] if head[4] is None else [part.strip() for part in head[4].split(":")]
    has_range = bool(rest) and (".." in rest[0] or not rest[0][:1].isalpha())
    has_range &= not (rest and re.match(r"1\s*/", rest[0]))
    ends = _range(rest.pop(0), dtype) if has_range else _default_range(dtype)
    if len(rest) > 1 or (rest and (not rest[0] or ".." in rest[0])):
        raise UsageError(_FORM)
    return Spec(name, dtype, sides, *ends, *rest)


def _sides(text: str) -> tuple[int | str, ...]:
    words = [word.strip() for word in text.strip().removesuffix(",").split(",") if text.strip()]
    for word in (word for word in words if not (word.isdecimal() or word.isidentifier())):
        raise UsageError(f"a side is a whole number or a word such as N, not {word!r}")
    sides = tuple(int(word) if word.isdecimal() else word for word in words)
    if math.prod(side for side in sides if isinstance(side, int)) > _MOST_ELEMENTS:
        raise UsageError(f"it has over {_MOST_ELEMENTS} elements; name its longest side, as in N")
    return sides


def _default_range(dtype: str) -> tuple[float, float]:
    info = dtype_info(dtype)
    return (
        (0, 1) if info.boolean else (0 if info.unsigned else _DEFAULT_RANGE[0], _DEFAULT_RANGE[1])
    )


def _range(text: str, dtype: str) -> tuple[float, float]:
    info = dtype_info(dtype)
    try:
        low, high = map((float if info.floating else _whole), re.split(r"\.\.(?!\.)", text))
    except ValueError:
        numbers = "numbers" if info.floating else "whole numbers"
        raise UsageError(f"a range is LOW..HIGH with two {numbers}, not {text!r}") from None
    if not low <= high:
        raise UsageError(f"no value lies in {text}; put the lower end first")
    least, most = (0, 1) if info.boolean else (info.limits.min, info.limits.max)
    least, most = (float(least), float(most)) if info.floating else (int(least), int(most))
    if any(math.isfinite(end) and not least <= end <= most for end in (low, high)):
        raise UsageError(f"{dtype} holds only {least:g}..{most:g}; narrow the range")
    return _inward(low, high, info.limits.dtype) if info.floating else (low, high)


def _whole(text: str) -> int:
    if re.fullmatch(r"\s*[-+]?\d+\s*", text):
        return int(text)
    if not float(text).is_integer():
        raise ValueError(text)
    return int(float(text))


def _inward(low: float, high: float, dtype: np.dtype[np.floating]) -> tuple[float, float]:
    first, last = np.array([low, high], dtype)
    inner = (
        np.nextafter(first, last) if float(first) < low else first,
        np.nextafter(last, first) if float(last) > high else last,
    )
    return float(min(inner)), float(max(inner))

"""The right answer as plain data, from which a standalone script can check a fault."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Output:
    """A part of the result: integers index a sequence, strings name a field or a key."""

    path: tuple[int | str, ...] = ()


@dataclass(frozen=True, eq=False)
class Wanted:
    """Conditions that a right answer meets. With none set, any answer does."""

    of: Any = Output()
    """What they hold of: an `Output`, an `Input` after the call, or NumPy calls on those."""
    value: Any = None
    """An array, or plain data that is compared with ``==``."""
    tolerance: Any = None
    """Absolute, a float or an array; inf leaves an element open. None asks for equality."""
    zero_sign: bool = False
    """Signs of zero must agree as well."""
    dtypes: tuple[str, ...] = ()
    """Any one of these."""
    shape: tuple[int, ...] | None = None
    length: int | None = None
    """Of a sequence."""
    fields: tuple[str, ...] = ()
    """Of a named tuple."""
    raises: bool = False

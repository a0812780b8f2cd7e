"""Reading the values of a backend's options, which all arrive as text."""

from collections.abc import Collection


class BadOption(Exception):
    """The user's mistake. Its text names the option."""


def one_of(key: str, value: str, known: Collection[str]) -> str:
    for name in known:
        if name.casefold() == value.casefold():
            return name
    raise BadOption(f"{key} takes one of {', '.join(known)}, not {value!r}")


def count(key: str, value: str, most: int = 1024) -> int:
    if not (value.isdecimal() and len(value) < 20 and 1 <= int(value) <= most):
        raise BadOption(f"{key} takes a whole number from 1 to {most}, not {value!r}")
    return int(value)

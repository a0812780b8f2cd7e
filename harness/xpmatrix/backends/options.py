"""Reading the values of a backend's options, which all arrive as text."""

import contextlib
import keyword
import pkgutil
from collections.abc import Collection, Iterator
from typing import Any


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


def module_and_name(key: str, value: str) -> tuple[str, str]:
    """The module and the attribute of ``module:name``, fit to stand in a script."""
    module, _, attribute = value.partition(":")
    words = f"{module}.{attribute}".split(".")
    if not all(word.isidentifier() and not keyword.iskeyword(word) for word in words):
        raise BadOption(f"{key} takes MODULE:NAME, not {value!r}")
    return module, attribute


def import_object(key: str, value: str) -> Any:
    """Imports what ``module:name`` names, so it is for a worker alone."""
    module_and_name(key, value)
    with trying(key, value):
        return pkgutil.resolve_name(value)


@contextlib.contextmanager
def trying(key: str, value: str) -> Iterator[None]:
    """Whatever is raised inside shows that the value does not work."""
    try:
        yield
    except BadOption:
        raise
    except Exception as error:
        said = f"{type(error).__name__}: {error}"[:500]
        raise BadOption(f"{key}={value} does not work ({said})") from error

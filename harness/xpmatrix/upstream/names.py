"""Which of our ops, and which dtype, a test of array-api-tests is about."""

import re
from collections.abc import Container, Iterator

from xpmatrix.dtypes._standard import ALL

HAS_NAMES = "test_has_names"
_INSPECTION = "__array_namespace_info__"
_WHOLE_FILES = {"test_signatures": "signatures", "test_inspection_functions": _INSPECTION}
_EXTENSIONS = ("linalg", "fft")
_ID = re.compile(r"(?:[^:]*/)?([^:]*?)(?:\.py)?::(?:([^\[]*)::)?([^\[]*)(?:\[(.*)\])?", re.DOTALL)


def subject_of(test_id: str, known: Container[str]) -> tuple[str, str]:
    """A test that is about no `known` op gives its own name to the op."""
    parts = _ID.fullmatch(test_id)
    file, group, test, parameters = parts.groups("") if parts else ("", "", test_id, "")
    if file in _WHOLE_FILES:
        return _WHOLE_FILES[file], "none"
    if test == HAS_NAMES:
        category, _, name = parameters.partition("-")
        name = f"{category}.{name}" if category in _EXTENSIONS else name
        return _INSPECTION if category == "info" else _plain(name or test), "none"
    own = test.removeprefix("test_")
    spellings = (s for name in _candidates(group, own, parameters) for s in _spellings(file, name))
    dtype = re.fullmatch(r"(?:\w+\()?(\w+)\)?", parameters)
    return (
        next((name for name in spellings if name in known), _plain(own)),
        dtype[1] if dtype and dtype[1] in ALL else "none",
    )


def _candidates(group: str, test: str, parameters: str) -> Iterator[str]:
    """The first word of the parameters, ever less of the test's name, then its class."""
    first = re.split(r"\W", parameters)[0]
    if first not in ALL:
        yield first
    words = test.removeprefix("dunder_").split("_")
    yield from ("_".join(words[:count]) for count in range(len(words), 0, -1))
    yield re.sub(r"(?<=.)(?=[A-Z])", "_", group.removeprefix("Test")).lower()


def _spellings(file: str, name: str) -> Iterator[str]:
    yield name
    yield f"__{name}__"
    if (extension := file.removeprefix("test_")) in _EXTENSIONS:
        yield f"{extension}.{name.removeprefix(f'{extension}_')}"


def _plain(name: str) -> str:
    """Fit for a cell's address."""
    return re.sub(r"[^\w.]+", "_", name) or "unnamed"

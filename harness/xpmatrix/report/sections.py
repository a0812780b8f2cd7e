"""The rows of a suite by section, each function with its other spellings."""

from xpmatrix.report.spellings import function_among
from xpmatrix.report.survey import Survey
from xpmatrix.selection import UNITS

_SUITES = {
    "math": "Array API functions",
    "linalg": "Linear algebra",
    "fft": "Fourier transforms",
    UNITS: "Functions with units",
    "dtypes": "Dtypes",
    "quantization": "Quantization",
    "programs": "Graphs of several ops",
    "user": "Your functions",
    "upstream": "array-api-tests",
}
# In the order of the page. The sections of the suite `units` are the names of its rules.
_TITLES = {
    "keep": "Keep the unit",
    "match, then keep": "Take matching units",
    **dict.fromkeys(("multiply", "divide", "power", "per output"), "Change the unit"),
    **dict.fromkeys(("drop", "match, then drop"), "Drop the unit"),
    "dimensionless only": "Take no unit",
    "no array input": "Make arrays",
    "linalg": "Linear algebra",
    "fft": "Fourier transforms",
    "Quantity": "Other members of Quantity",
    "Unit": "Members of Unit",
    "surface": "Attributes, conversions and constants",
    "promises of the ndonnx page": "What the documentation promises of ndonnx",
    **dict.fromkeys(("the library", "chains", "signatures"), "Checks of the library as a whole"),
}
_ORDER = list(dict.fromkeys(_TITLES.values()))
ABOUT = {
    _TITLES["keep"]: "The result has the unit of the input.",
    _TITLES["match, then keep"]: "The operands must be of one dimension, which the result keeps.",
    _TITLES["multiply"]: "The result's unit is a product, quotient or power of those of the input.",
    _TITLES["drop"]: "The input may have a unit, and the result has none.",
    _TITLES["dimensionless only"]: "The input must be dimensionless.",
    _TITLES["Unit"]: "They hold no array, so they run on one backend.",
}


def suite_title(suite: str) -> str:
    return _SUITES.get(suite, f"Suite {suite}")


def sections_of(survey: Survey, suite: str) -> dict[str, list[list[str]]]:
    """By title, the spellings of each function, its own name first."""
    ops, columns = dict.fromkeys(survey.ops[suite]), survey.columns_of(suite)
    functions: dict[str, list[str]] = {}
    for op in ops:
        function = function_among(op, ops)
        spellings = functions.setdefault(function, [function])
        spellings += [op] * (op != function)
    sections: dict[str, list[list[str]]] = {}
    for function in sorted(functions, key=lambda name: ("__" in name, name.casefold(), name)):
        section = min(cell.section for c in columns for cell in c.row(suite, function).values())
        named = (function.partition(".")[0], section)
        own = next((each for each in named if each in ("linalg", "fft", "signatures")), section)
        title = _TITLES.get(own, own[:1].upper() + own[1:] if own.islower() else own)
        sections.setdefault(title or "Other", []).append(functions[function])
    return dict(sorted(sections.items(), key=lambda item: _rank(item[0])))


def _rank(title: str) -> tuple[int, str]:
    return _ORDER.index(title) if title in _ORDER else -1, title

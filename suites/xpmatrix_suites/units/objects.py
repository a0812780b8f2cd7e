"""The cells ``Unit.*``: making, combining, comparing, parsing and printing units."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

from xpmatrix.dtypes._standard import NONE
from xpmatrix.model import Call, Interface, Kind, Topic, Traits, call
from xpmatrix.ops import Op, require
from xpmatrix.oracle import Expectation, Holds, Note, Remark, Unspecified, wrong
from xpmatrix.oracle.dimensions import ONE, Unit, spell_dimension
from xpmatrix.oracle.unit_names import PREFIXED_NAMES, PREFIXES, SI_NAMES, parse_unit
from xpmatrix.oracle.unit_symbols import read_unit
from . import sample_units, spelling
from .parts import unit_faults
from .refusals import on_brainunit

_TEN = Unit.number(10)
_TEXTS = (
    *("", "radian", "degree", "meter", "kmeter", "foot", "msecond", "minute", "gram", "mvolt"),
    *("namp", "Mohm", "ufarad", "khertz", "liter", "mvolt volt^-1", "hour minute^-1"),
    *("msiemens cmeter^-2", "kmeter^1/2", "mmole kelvin^-1", "newton meter", sample_units.REMOTE),
    *("foot second^-2 kelvin^-1", "joule kilogram^-1", "kcandle amp^-2/3"),
)
_UNITS = [call(spelling.UNIT, text) for text in _TEXTS]
_PAIRS = [*itertools.product(_UNITS, repeat=2)]
_POWERS = (0, 1, -1, 2, -3, 0.5, -1.5, 1 / 3)
_WRITTEN = (
    *("mV", "kg", "ms", "mS", "mm", "Mm", "cd", "Pa", "mM", "min", "daN", "J / kg", "nA / cm^2"),
    *("m^2", "s^-1", "km^0.5", "1 / ms", "m * kg / s^2", "m / (s * K)", "10.0^3 * m", "mV/ms"),
)
_SHORT_NAMES = {
    name: name.replace("2", "^2").replace("3", "^3")
    for name in (
        *("mV", "mA", "uA", "nA", "pA", "pF", "uF", "nF", "nS", "uS", "mS", "ms", "us", "Hz"),
        *("kHz", "MHz", "cm", "cm2", "cm3", "mm", "mm2", "mm3", "um", "um2", "um3", "mM", "uM"),
    )
}
_PRINTED_DIGITS = 1e-6
_DIMENSIONS = ([0] * 7, [1, 0, 0, 0, 0, 0, 0], [2, 1, -3, -1, 0, 0, 0], [0, 0, -0.5, 0, 1, -1, 2])
_SIZES: tuple[dict[str, Any], ...] = (
    *({}, {"scale": -3}, {"scale": 7}, {"scale": 1.5}),
    *({"factor": 0.3048}, {"factor": 60.0, "scale": 2}, {"factor": 1000.0}),
)


def _is(unit: Unit) -> Expectation:
    return Holds(lambda part, traits: unit_faults(part, unit, of_scale=True))


def _answers(right: bool) -> Expectation:
    message = f"{not right} in place of {right}"
    return Holds(lambda told, traits: [wrong(message, Kind.UNIT, value=right)] * (told != right))


def _alike(aspect: Callable[[Unit], object], first: Call, second: Call) -> Expectation:
    if first.args != second.args and aspect(_meaning(first)) == aspect(_meaning(second)):
        return Unspecified("brainunit compares how a size is stored, which may differ")
    return _answers(first.args == second.args)


def _made(
    exponents: Any = (0,) * 7, *names: str, scale: float = 0, factor: float = 1
) -> Expectation:
    if isinstance(exponents, str):
        return _is(read_unit(exponents))
    bases = zip(map(parse_unit, SI_NAMES), map(Fraction, exponents), strict=True)
    dimension = math.prod((base**power for base, power in bases), start=ONE)
    return _is(dimension * _TEN ** Fraction(scale) * Unit.number(str(factor)))


@functools.cache
def _attributes() -> dict[str, Unit]:
    """A digit raises the prefix too: kmeter2 is a square kilometre."""
    found = {name: read_unit(text) for name, text in _SHORT_NAMES.items()}
    for (prefix, power), name in itertools.product(PREFIXES.items(), PREFIXED_NAMES):
        unit = found[prefix + name] = _TEN**power * parse_unit(name)
        found |= {f"{prefix}{name}{n}": unit**n for n in (2, 3) if name not in ("kelvin", "liter")}
    return found


def _printed(unit: Unit) -> Expectation:
    def judge(text: str, traits: Traits) -> Iterator[Remark]:
        try:
            read = read_unit(text)
        except ValueError as error:
            yield Note(f"a printed unit was not judged: {error}", Topic.COVERAGE)
            return
        if read.dimension != unit.dimension or abs((read / unit).size - 1) > _PRINTED_DIGITS:
            right = f"{float(unit.size):.7g} {spell_dimension(unit.exponents)}"
            yield wrong(f"{text!r} does not mean {right}", Kind.UNIT, right)

    return Holds(judge)


def _meaning(arg: Any) -> Any:
    if not isinstance(arg, Call):
        return arg
    require(arg.op == spelling.UNIT, "it is no unit")
    return parse_unit(*arg.args)


def _member(
    name: str,
    right: Callable[..., Expectation],
    calls: Callable[[], Iterable[Any]],
    read: Callable[[Any], Any] = _meaning,
) -> Op:
    """`calls` gives tuples of arguments, or calls with a blank op. `right` gets each as `read`."""
    op = f"units:Unit.{name}"

    def sweep(fill: object) -> Iterator[Call]:
        for each in calls():
            yield Call(op, each.args, each.kwargs) if isinstance(each, Call) else Call(op, each)

    return Op(
        f"Unit.{name}",
        NONE,
        lambda asked: right(*map(read, asked.args), **asked.kwargs),
        sweep,
        section="Unit",
        since="",
        shrinks=False,
        vocabulary=frozenset([op, spelling.UNIT]),
        needs=Interface.NUMPY_ARRAYS,
        explain=lambda asked, attempt: on_brainunit(
            "brainunit, since the call has no array", "wrong-answer", f"Unit.{name}"
        ),
    )


def _constructions(*names: str) -> Iterator[Call]:
    for exponents, size in itertools.product(_DIMENSIONS, _SIZES):
        yield call("", exponents, *names, **size)


def _singles() -> Iterator[tuple[Call]]:
    return ((unit,) for unit in _UNITS)


def _compounds() -> Iterator[tuple[Call]]:
    for first, second, power in itertools.product(_TEXTS, _TEXTS[::3], (1, -1)):
        yield (call(spelling.UNIT, f"{first} {sample_units.raised(second, power)}".strip()),)


def _twins() -> Iterator[tuple[Call, Call]]:
    return ((unit, unit) for unit in _UNITS)


OPS = (
    _member("__init__", _made, lambda: [(), *_constructions(), *((text,) for text in _WRITTEN)]),
    _member("create", _made, lambda: _constructions("gauge", "gg")),
    _member(
        "create_scaled_unit",
        lambda unit, prefix: _is(_TEN ** PREFIXES[prefix] * unit),
        lambda: itertools.product(_UNITS[1:14], PREFIXES),
    ),
    _member("prefixes", lambda name: _is(_attributes()[name]), lambda: zip(_attributes())),
    _member("__mul__", lambda a, b: _is(a * b), lambda: _PAIRS),
    _member("__truediv__", lambda a, b: _is(a / b), lambda: _PAIRS),
    _member(
        "__rtruediv__",
        lambda unit, number: _is(Unit.number(number) / unit),
        lambda: itertools.product(_UNITS, (1, 8)),
    ),
    _member(
        "__pow__",
        lambda unit, power: _is(unit ** Fraction(power).limit_denominator(9)),
        lambda: itertools.product(_UNITS, _POWERS),
    ),
    _member("reverse", lambda unit: _is(ONE / unit), _singles),
    *(_member(name, _is, _singles) for name in ("copy", "__deepcopy__", "__reduce__")),
    _member("has_same_dim", lambda a, b: _answers(a.dimension == b.dimension), lambda: _PAIRS),
    *(
        _member(name, functools.partial(_alike, aspect), lambda: _PAIRS, lambda arg: arg)
        for name, aspect in (("has_same_magnitude", lambda x: x.scale), ("__eq__", lambda x: x))
    ),
    _member("__hash__", lambda a, b: _answers(a == b), _twins),
    _member(
        "parse_unit",
        lambda given: _is(read_unit(given) if isinstance(given, str) else given),
        lambda: [*zip(_WRITTEN), *_singles(), *_compounds()],
    ),
    _member("__str__", _printed, lambda: [*_singles(), *_compounds()]),
)

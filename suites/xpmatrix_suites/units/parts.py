"""Reading a result, which the dialect returns as one record for each of its arrays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.model import Array, Call, Kind, Traits, arrays_in
from xpmatrix.model.wanted import Output
from xpmatrix.oracle import Fault, Remark, wrong
from xpmatrix.oracle.dimensions import Unit, spell_dimension
from .program import UnitProgram
from .tolerance import SINGLE_EPS, normalised, precision

Part: TypeAlias = dict[str, Any]
"""Holds mantissa, exponents, scale and holder."""
Judge: TypeAlias = Callable[[list[Part], Traits], Iterator[Remark]]

UNIT_TOLERANCE = 1e-12
"""Exponents and scales are doubles in brainunit, rounded once for each factor."""


def unit_faults(part: Part, unit: Unit, *, of_scale: bool = False) -> Iterator[Remark]:
    right, sizes = tuple(map(float, unit.exponents)), _size_faults(part, unit) if of_scale else []
    if any(abs(a - b) > UNIT_TOLERANCE for a, b in zip(part["exponents"], right, strict=True)):
        spelt = spell_dimension(right)
        got = spell_dimension(part["exponents"])
        message = f"dimension {got} in place of {spelt}"
        if not any(part["exponents"]):
            message = f"a plain number in place of one in {spelt}"
        of = array_at("exponents")
        fault = wrong(
            message, Kind.UNIT, spelt, of=of, value=np.array(right), tolerance=UNIT_TOLERANCE
        )
        yield replace(fault, part=off_by(part["exponents"], right)).hiding(lambda: sizes)
    else:
        yield from sizes


def _size_faults(part: Part, unit: Unit) -> list[Fault]:
    size = float(unit.size)
    if not abs(part["scale"] - size) > UNIT_TOLERANCE * size:
        return []
    message = f"a unit of size {part['scale']!r} in place of {size!r}"
    of, slack = array_at("scale"), UNIT_TOLERANCE * size
    fault = wrong(message, Kind.UNIT, repr(size), of=of, value=np.array(size), tolerance=slack)
    return [replace(fault, part="size")]


def off_by(got: Sequence[float], right: Sequence[float]) -> str:
    """Tells the gate one wrong dimension from another. No kernel computes an exponent."""
    excess = tuple(round(a - b, 6) for a, b in zip(got, right, strict=True))
    return f"off by {spell_dimension(excess)}"


def array_at(*path: int | str) -> Call:
    """How a script reads a field of the result."""
    return Call("asarray", (Output(path),))


def left_backend(part: Part) -> Fault:
    message = f"the result is no array of the backend: its numbers are held by {part['holder']}"
    return wrong(
        message, Kind.DTYPE, "an array of the backend", of=Output(("holder",)), value="backend"
    )


def physical(part: Part, names: tuple[str, ...]) -> Array:
    """The values in SI units, through the normalisers that `names` name."""
    mantissa = np.asarray(part["mantissa"])
    return normalised(
        mantissa if part["scale"] == 1 else mantissa * np.float64(part["scale"]), names
    )


def physical_source(names: tuple[str, ...], *path: int) -> Call:
    """How a script computes `physical`."""
    source = Call("multiply", (Output((*path, "mantissa")), array_at(*path, "scale")))
    for name in names:
        source = Call(name, (source,))
    return source


def result_eps(program: UnitProgram, parts: list[Part]) -> float:
    """jax computes in single precision, which `stays-on-backend` reports and no other check."""
    on_jax = any(part["holder"] == "jax" for part in parts)
    # Where no array and no keyword names a dtype, the backend chooses.
    chosen = not (program.last.dtype or arrays_in(program.call)) and any(
        np.asarray(part["mantissa"]).dtype == np.float32 for part in parts
    )
    return max(precision(program), SINGLE_EPS if on_jax or chosen else 0)

"""Wrong unit rules and lawful variants, planted in the installed brainunit or saiunit.

A `mutate` takes the library and the original function, and gives the replacement.
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np

from xpmatrix.dialects.units.names import library

Mutate = Callable[[Any, Any], Any]


@contextlib.contextmanager
def planted(op: str, mutate: Mutate) -> Iterator[None]:
    u = library()
    space, _, name = op.rpartition(".")
    owner = getattr(u, space or "math")
    with mock.patch.object(owner, name, mutate(u, getattr(owner, name))):
        yield


def _on_result(change: Mutate) -> Mutate:
    def mutate(u: Any, original: Any) -> Any:
        def changed(*args: Any, **kwargs: Any) -> Any:
            result = original(*args, **kwargs)
            return change(u, result) if isinstance(result, u.Quantity) else result

        return changed

    return mutate


def _on_operands(change: Callable[[Any, Any, Any], Any]) -> Mutate:
    def mutate(u: Any, original: Any) -> Any:
        def changed(first: Any, *others: Any, **kwargs: Any) -> Any:
            def each(x: Any) -> Any:
                both = isinstance(x, u.Quantity) and isinstance(first, u.Quantity)
                return change(u, first, x) if both else x

            return original(first, *map(each, others), **{k: each(v) for k, v in kwargs.items()})

        return changed

    return mutate


def _whole_exponents(u: Any, q: Any) -> Any:
    exponents = {base: round(q.dim.get_dimension(base)) for base in ("m", "kg", "s", "A", "K")}
    unit = u.Unit(u.get_or_create_dimension(**exponents), q.unit.scale, factor=q.unit.factor)
    return u.Quantity(q.mantissa, unit=unit)


def _mantissa_of_ratio(u: Any, original: Any) -> Any:
    def changed(x: Any, **kwargs: Any) -> Any:
        ratio = isinstance(x, u.Quantity) and x.dim.is_dimensionless and not kwargs
        return original(x.mantissa if ratio else x, **kwargs)

    return changed


def _in_si(u: Any, q: Any) -> Any:
    return q.to(u.Unit(q.dim))


FAULTS = {
    "unit dropped": _on_result(lambda u, q: q.mantissa),
    "unit squared": _on_result(lambda u, q: u.Quantity(q.mantissa, unit=q.unit**2)),
    "unit inverted": _on_result(lambda u, q: u.Quantity(q.mantissa, unit=q.unit**-1)),
    "scale lost": _on_result(lambda u, q: u.Quantity(q.mantissa, unit=u.Unit(q.dim))),
    "exponents rounded": _on_result(_whole_exponents),
    "detour through numpy": _on_result(
        lambda u, q: u.Quantity(np.asarray(q.mantissa, object), unit=q.unit)
    ),
    "operand not converted": _on_operands(
        lambda u, first, x: u.Quantity(x.mantissa, unit=x.to(first.unit).unit)
    ),
    "mismatch accepted": _on_operands(
        lambda u, first, x: x if x.dim == first.dim else u.Quantity(x.mantissa, unit=first.unit)
    ),
    "scale of a ratio ignored": _mantissa_of_ratio,
}

LAWFUL = {
    "result in SI units": _on_result(_in_si),
    "operands in SI units": _on_operands(lambda u, first, x: _in_si(u, x)),
}

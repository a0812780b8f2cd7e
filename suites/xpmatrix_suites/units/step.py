"""What one op on quantities means: its units by our own algebra, its values on plain numbers."""

import collections
import warnings
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.model import Array, Call, DType, dtype_info
from xpmatrix.oracle.dimensions import ONE, Unit, spell_dimension
from .forms import NUMBER, Path, Row, substitute
from .rules import Groups, Mismatch
from .tables import ROWS

Perturb = Callable[[Array, Unit], Array]
"""Changes values slightly. It gets them in SI units, with the unit that they were written in."""
_LEFT_OUT = object()


class Open(Exception):
    """The documentation leaves the call to the library."""


@dataclass(frozen=True, eq=False)
class Operand:
    unit: Unit
    mantissa: Any = None
    """None for a unit alone, and for the result of an earlier step."""
    computed: Array | None = None
    """The result of an earlier step, in SI units."""
    plain: bool = False

    @property
    def is_unit(self) -> bool:
        return self.mantissa is None and self.computed is None

    @property
    def is_ratio(self) -> bool:
        return not self.unit.dimension and bool(self.unit.scale)

    def physical(self, perturb: Perturb | None = None) -> Any:
        if self.computed is not None:
            value = self.computed
        elif self.plain and isinstance(self.mantissa, float):
            return self.mantissa
        else:
            value = np.asarray(self.mantissa * self.unit.size if self.unit.scale else self.mantissa)
        if not dtype_info(value).floating:
            return value
        value = value.astype(np.result_type(value, np.longdouble))
        return perturb(value, self.unit) if perturb else value


def lacks_receiver(row: Row, quantities: Container[Path]) -> bool:
    """A method needs a quantity first; an operator may find it on the right."""
    reflected = row.op.replace(".__", ".__r")
    on_the_right = (1,) in quantities and reflected != row.op and reflected in ROWS
    return row.is_method and (0,) not in quantities and not on_the_right


class Step:
    """A node whose arguments are `Operand`s, earlier `Step`s, plain arrays and constants.

    With `own_unit`, a group that has a dimension is in its first operand's unit, not in SI units.
    """

    def __init__(self, call: Call, *, own_unit: bool = False) -> None:
        self.call, self.row = call, ROWS[call.op]
        self._has_unit_to_scale = "unit_to_scale" in call.kwargs
        self.operands: dict[Path, Operand] = {}
        self.dtype = self.row.result_dtype
        """That the call asks for, if any."""
        substitute(call, self._collect)
        if lacks_receiver(self.row, [path for path, x in self.operands.items() if not x.plain]):
            raise ValueError(f"{self.row.name} is no method of a plain array")
        members: dict[str, list[Path]] = collections.defaultdict(list)
        for path in self.operands:
            members[self._group(path)].append(path)
        self._mismatch = ""
        self.unlike = False
        """Dimensions differ, in a comparison that may answer so."""
        self._bases = {name: self._base(name, paths, own_unit) for name, paths in members.items()}
        numbers = self.numbers()
        bases = {name: base for name, base in self._bases.items() if name != NUMBER}
        plain = all(operand.plain or operand.is_unit for operand in self.operands.values())
        units = {} if self._has_unit_to_scale else bases
        self._groups = Groups(numbers.args, numbers.kwargs, plain=plain, **units)
        self._outputs = self._compute(numbers)
        result = self.row.rule.result(self._groups)
        # Only now, so that a call which is invalid in any units does not count as a mismatch.
        if self._mismatch:
            raise Mismatch(self._mismatch)
        count = len(self._outputs)
        self.units = list(result[:count] if isinstance(result, tuple) else [result] * count)
        """Of each output."""

    def _group(self, path: Path) -> str:
        return "a" if self._has_unit_to_scale else self.row.slots[path].group

    def _collect(self, path: Path, node: Any) -> Any:
        if isinstance(node, DType):
            self.dtype = node.name
        elif path not in self.row.slots:
            if isinstance(node, Operand | Step):
                raise ValueError(f"{self.row.name} takes no quantity at {path}")
        elif isinstance(node, Step):
            (value,) = node.values()
            self.operands[path] = Operand(node.units[0].coherent, computed=value)
        elif isinstance(node, Operand):
            self.operands[path] = node
        elif isinstance(node, np.ndarray | float):
            self.operands[path] = Operand(ONE, node, plain=True)
        return node

    def _base(self, group: str, paths: list[Path], own_unit: bool) -> Unit:
        """The unit in which a group's operands become numbers."""
        rule = self.row.rule
        named = next((self.operands[p].unit for p in paths if self.operands[p].is_unit), None)
        attaches = rule.attaches or (rule.attaches_dimension and named and named.dimension)
        for path in paths:
            if named and (attaches or self._has_unit_to_scale) and self.operands[path].plain:
                self.operands[path] = replace(self.operands[path], unit=named)
        members = [self.operands[path] for path in paths]
        first = named or members[0].unit
        pure = group == NUMBER or (rule.pure and not named)
        for member in members:
            if member.unit.dimension != (ONE if pure else first).dimension:
                self._note_mismatch(ONE if pure else first, member.unit, paths)
        keeps = (rule.own_unit and group != NUMBER) or (own_unit and bool(first.dimension))
        return first if named or keeps else first.coherent

    def _note_mismatch(self, wanted: Unit, found: Unit, paths: list[Path]) -> None:
        plain = [path for path in paths if self.operands[path].plain]
        if not self.row.rule.checks_match or any(self.row.slots[path].plain for path in plain):
            raise Open("the documentation does not ask for matching dimensions")
        if wanted == ONE and "unit" in self.call.kwargs:
            raise Open("the unit 1 is the keyword's default, which asks for nothing")
        if any(not np.any(self.operands[path].mantissa) for path in plain):
            raise Open("a plain zero may stand for any dimension")
        if self.row.rule.unlike is None:
            self._mismatch = _mismatch_of(found, wanted)
        self.unlike = True

    def numbers(self, call: Call | None = None, perturb: Perturb | None = None) -> Call:
        """The call on plain, wide numbers, without its units and dtypes.

        A `call` in place of the step's own holds other outputs of the earlier steps.
        """

        def convert(path: Path, node: Any) -> Any:
            if isinstance(node, DType):
                return _LEFT_OUT
            if (operand := self.operands.get(path)) is None:
                return node
            if operand.is_unit:
                return _LEFT_OUT
            base = self._bases[self._group(path)]
            unconverted = base == operand.unit or self._mismatch
            info = dtype_info(np.asarray(operand.mantissa))
            if unconverted and (info.boolean or info.signed):
                return operand.mantissa
            if call and operand.computed is not None:
                operand = replace(operand, computed=node[0])
            value = operand.physical(perturb)
            return value / base.size if base.scale else value

        whole = substitute(call or self.call, convert)
        args = tuple(arg for arg in whole.args if arg is not _LEFT_OUT)
        return Call(whole.op, args, {k: v for k, v in whole.kwargs.items() if v is not _LEFT_OUT})

    def values(self) -> list[Array]:
        """The outputs in SI units."""
        return self._in_si(self._outputs)

    def other_readings(self) -> Iterator[list[Array]]:
        """The `values` with a default that names no unit left out, or read in an operand's."""
        if not self.row.unitless_default:
            return
        (keyword, default), numbers = self.row.unitless_default, self.numbers()
        for size in (0.0, *(float(operand.unit.size) for operand in self.operands.values())):
            read = replace(numbers, kwargs={keyword: default * size, **numbers.kwargs})
            yield self._in_si(self._compute(read))

    def perturbed(self, node: Call, perturb: Perturb) -> list[Array]:
        """The outputs in SI units, from the perturbed operands of `node`."""
        return self._in_si(self._compute(self.numbers(node, perturb)))

    def _in_si(self, outputs: list[Array]) -> list[Array]:
        pairs = zip(outputs, self.units, strict=True)
        return [np.asarray(value * unit.size) if unit.scale else value for value, unit in pairs]

    def _compute(self, numbers: Call) -> list[Array]:
        function = self.row.function
        with warnings.catch_warnings(action="ignore"):
            try:
                result = function(*numbers.args, **numbers.kwargs)
            except TypeError:
                # LAPACK and some others have no long double.
                narrow = substitute(numbers, _as_double)
                result = function(*narrow.args, **narrow.kwargs)
        if self.unlike and not self._mismatch:
            result = np.full(np.shape(result), self.row.rule.unlike)
        return list(_flatten(result))

    @property
    def optional(self) -> bool:
        """Whether brainunit's conventions allow it to refuse the call."""
        row, rule = self.row, self.row.rule
        ratios = any(operand.is_ratio for operand in self.operands.values())
        plain_groups = {row.slots[p].group for p, operand in self.operands.items() if operand.plain}
        for path, operand in self.operands.items():
            slot = row.slots[path]
            if slot.plain and not operand.plain:
                return True
            if operand.is_ratio and (slot.group == NUMBER or slot.group in plain_groups):
                return True
        return (
            self.unlike
            or (self._has_unit_to_scale and bool(plain_groups))
            or (ratios and rule.strict)
            or any(keyword in self.call.kwargs for keyword in row.jax_only)
            or bool(rule.optional and rule.optional(self._groups))
        )


def _as_double(path: Path, node: Any) -> Any:
    if isinstance(node, np.ndarray | np.generic) and dtype_info(node).floating:
        return np.array(node, np.complex128 if dtype_info(node).complex else np.float64)
    return node


def _flatten(result: Any) -> Iterator[Array]:
    if isinstance(result, tuple | list):
        for part in result:
            yield from _flatten(part)
    else:
        yield np.asarray(result)


def _mismatch_of(found: Unit, wanted: Unit) -> str:
    got, right = spell_dimension(found.exponents), spell_dimension(wanted.exponents)
    if not any(found.exponents):
        return f"a plain number stands for one in {right}"
    if not any(wanted.exponents):
        return f"{got} stands for a plain number"
    return f"the dimension is {got} where it must be {right}"

"""The one record that says everything about an op."""

import functools
import heapq
import itertools
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from importlib import import_module
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from xpmatrix.dtypes._standard import ALL, HALF, with_half
from xpmatrix.inputs import Draw, Fill, seed_of
from xpmatrix.inputs.fill import QUICK
from xpmatrix.model import TOGETHER, Answer, Blame, Call, Death, Interface, Refusal
from xpmatrix.model.calls import calls_in
from xpmatrix.ops import kinds, memory
from xpmatrix.ops.argument import Argument, Chooser, RandomChooser, build
from xpmatrix.ops.capability import Capability
from xpmatrix.ops.case import Case, Cost
from xpmatrix.ops.checks import ERRORS, LARGE, UNSPECIFIED, classify
from xpmatrix.ops.large import LargeCalls, large_cases
from xpmatrix.ops.neighbours import among_neighbours, has_scalar
from xpmatrix.ops.pairs import PairwiseCases, PlannedChooser
from xpmatrix.ops.reference import Invalid, Reference, Right, by_arguments
from xpmatrix.oracle import Expectation
from xpmatrix.oracle.carry import Carry, by_order
from xpmatrix.oracle.formula import Formula
from xpmatrix.oracle.large import by_period, of_large_call

T = TypeVar("T")
Index: TypeAlias = tuple[int, ...] | None
"""Where in a result a fault shows, if in any one place."""


class Attempt(Protocol):
    """Runs one more call on the backend at hand."""

    def __call__(self, call: Call, expectation: Expectation, /) -> bool:
        """Whether it was answered rightly."""

    def outcome(self, call: Call, /) -> Answer | Refusal | Death: ...


@dataclass(frozen=True, eq=False)
class Plainer:
    """A plainer call that fails too, such as one without units. Its cause is that of both."""

    call: Call
    expectation: Expectation
    step: str = ""
    """The function that it tries, where that is not the op that it ends in."""
    own_check: str = ""
    """Its check, if that is one of its op's own."""


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    dtypes: tuple[str, ...]
    """One cell for each."""
    reference: Reference
    """Must raise on an invalid call: shrinking and replay rely on that."""
    sweep: Callable[[Fill], Iterable[Call | Case]] = lambda fill: ()
    """Fixed cases beside those of the `arguments`: the op's hard inputs."""
    draw: Callable[[Draw], Call | Case] | None = None
    """One random case, in place of one from the `arguments`."""
    section: str = ""
    since: str = "2021.12"
    """The version of the standard that added it; empty for an op from elsewhere."""
    classify: Callable[[Call], str] = lambda call: ""
    """Names a check that outranks the usual ones, unless the `Case` names one."""
    shrink: Callable[[Call, Index], Iterable[Call]] = lambda call, at: ()
    """Candidates for the reducer that take knowledge of the op, beyond that of its arguments."""
    mutates: bool = False
    """It may change its first input."""
    vocabulary: frozenset[str] = frozenset()
    """Other ops that its calls hold. A stored example with any further op is not replayed."""
    backends: tuple[str, ...] = ()
    """If set, it has cells only on the backends of these names."""
    tests_transport: bool = False
    """It judges how data gets in and out, so it runs even where a dtype does not survive that."""
    explain: Callable[[Call, Attempt], Blame | Plainer | None] | None = None
    """Names the cause of a fault on this call, or leaves that to the backend."""
    random_share: float = 1.0
    """Of the profile's random cases, for an op whose every case is a new model to build."""
    varies_all: bool = True
    """False where only one case need be repeated in a backend's other ways, short of thorough."""
    _: KW_ONLY
    arguments: Sequence[Argument] = ()
    """Its parameters, each after those that it depends on. Cases and checks follow from them."""
    constrain: Callable[[Fill, Call], Call] = lambda fill, call: call
    """Mends a call made from the `arguments`, where their values must suit each other."""
    shrinks: bool = True
    sweep_is_sorted: bool = False
    """The `sweep` comes in order of cost, so cases that a profile leaves out are never made."""
    needs: Interface = Interface.NONE
    """If set, it has cells only on the backends that offer one of these."""
    own_route: bool = False
    """The harness builds its models or computes its answers, not the backend's frontend."""
    capability: Callable[[Call], Capability | None] = lambda call: None
    """What a call takes that a library may lawfully lack."""
    other_routes: tuple[dict[str, tuple[str, int]], ...] = ()
    """Features that a library serves with other code, and so get their own cases about memory."""
    large: LargeCalls = lambda fill, size: ()
    batched: bool = False
    """In its `large` calls, the first axis of each array of the highest rank is a batch."""
    screen: Formula | None = None
    """Of a unary function, which the exhaustive profile then gives every float32."""
    checks_memory: bool = False
    """It gets the cases of `ops/memory.py`."""
    work: int = 1
    """How many usual cells each of its own is worth, to decide on the number of processes."""
    carry: Carry = by_order
    """How far an error in its operands can move its result, where it is a node of a graph."""

    def fixed_cases(self, fill: Fill) -> Iterator[Case]:
        """The same under every seed, in order of cost."""
        with np.errstate(all="ignore"):
            listed: Iterable[Case] = map(_as_case, _quietly(self.sweep(fill)))
            if not self.sweep_is_sorted:
                listed = sorted(listed, key=lambda case: case.cost)
        declared = self._declared(fill) if self.arguments else ()
        about_memory = self._about_memory(fill) if self.checks_memory and self.arguments else ()
        streams = declared, map(self.prepare, listed), about_memory
        return heapq.merge(*streams, key=lambda case: case.cost)

    def large_cases(self, fill: Fill) -> Iterator[Case]:
        return map(self.prepare, _quietly(large_cases(self.large, self.name, fill)))

    def partners(self, dtype: str) -> tuple[str, ...]:
        """An extension is no partner in a cell of the standard."""
        return tuple(name for name in self.dtypes if dtype in HALF or name not in HALF)

    def _declared(self, fill: Fill) -> Iterator[Case]:
        for case in PairwiseCases(self.case_from, fill, self.partners(fill.dtype)):
            yield case
            if case.cost is Cost.BASIC and has_scalar(case) and self.arguments_of(case.call):
                wide = self._first_specified(among_neighbours(case, self.arguments, fill.dtype))
                # A shift by so much, say, is a hazard of its own, to which no neighbour matters.
                yield from (each for each in wide if not self.classify(each.call))

    def _about_memory(self, fill: Fill) -> Iterator[Case]:
        """From the plain call; then from one on thousands of elements, and along an axis."""
        data = next((each.name for each in self.arguments if each.operand), "")
        longer = {f"{data} shape": (kinds.LARGE, 1), "axis": ("first", 0)}
        extra = (longer, *self.other_routes) if fill.depth > QUICK else ()
        for cost, plan in ((Cost.BASIC, {}), *((Cost.EXTRA, each) for each in extra)):
            fills = (Fill(fill.dtype, seed_of("memory", number), fill.depth) for number in (1, 2))
            choosers = [PlannedChooser(each, self.partners(fill.dtype), plan) for each in fills]
            try:
                first, second = map(self.case_from, choosers)
            except Invalid:
                continue
            if first.call.dialect or (plan and not plan.keys() & choosers[0].chosen.keys()):
                continue
            first.cost = cost
            for case in self._first_specified(memory.candidates(first, second.call, self.mutates)):
                case.cost = cost
                yield case

    def _first_specified(self, lists: Iterable[list[Case]]) -> Iterator[Case]:
        for options in lists:
            valid = filter(None, map(self.valid_case, options))
            specified = (case for case in valid if case.check not in (UNSPECIFIED, ERRORS))
            yield from itertools.islice(specified, 1)

    def random_case(self, draw: Draw) -> Case | None:
        """None where the draws do not go together."""
        try:
            if not self.draw:
                return self.case_from(RandomChooser(draw, self.partners(draw.dtype)))
            with np.errstate(all="ignore"):
                return self.prepare(self.draw(draw))
        except Invalid:
            return None

    def case_from(self, chooser: Chooser) -> Case:
        with np.errstate(all="ignore"):
            return self.prepare(
                self.constrain(chooser.fill, build(self.name, self.arguments, chooser))
            )

    def prepare(self, given: Call | Case) -> Case:
        """A case with its expectation and its check. Raises if the reference rejects the call."""
        case = replace(_as_case(given))
        if case.named_check in memory.CHECKS:
            case.simpler = functools.partial(memory.plainer, case)
        with np.errstate(all="ignore"):
            case.expectation = self._expectation(case)
            own = case.named_check or self.classify(case.call)
            arguments = self.arguments_of(case.call)
            case.rank, case.check = classify(case.call, case.expectation, arguments, own)
        return case

    def _expectation(self, case: Case) -> Expectation:
        if case.named_check in memory.CHECKS:
            return memory.expectation_of(case, self.reference, self.mutates)
        if case.named_check != LARGE:
            return self.reference(case.call)
        batched = self.batched
        return of_large_call(
            by_period(self.reference, case.call) if batched else self.reference(case.call)
        )

    def valid_case(self, given: Case) -> Case | None:
        """As `prepare`, for a case that the record did not make and may not be able to read."""
        try:
            return self.prepare(given)
        except Exception:
            return None

    def with_same_arguments(self, call: Call, attempt: Attempt) -> Plainer | None:
        """An `explain` for an op that libraries build on this one, as ``std`` is on ``var``."""
        case = self.valid_case(Case(Call(self.name, call.args, call.kwargs)))
        if case is None:
            return None
        return Plainer(case.call, case.expectation, own_check=self.classify(case.call))

    def arguments_of(self, call: Call) -> Sequence[Argument]:
        """None for a program that ends in another op, or makes views first."""
        return self.arguments if call.op == self.name and not memory.views_in(call) else ()

    def admits(self, call: object) -> bool:
        """Whether a call from a file holds only ops that this record's own calls do."""
        known = self.vocabulary.union(
            {self.name, TOGETHER},
            memory.VOCABULARY if self.checks_memory else (),
            *(argument.vocabulary for argument in self.arguments),
        )
        return isinstance(call, Call) and {node.op for node in calls_in(call)} <= known


def _as_case(given: Call | Case) -> Case:
    return given if isinstance(given, Case) else Case(given)


def _quietly(cases: Iterable[T]) -> Iterator[T]:
    """Hard inputs overflow on purpose, and a generator makes them only when it is asked."""
    return iter(np.errstate(all="ignore")(functools.partial(next, iter(cases), None)), None)


def declare(name: str, right: Right | Mapping[str, Right], *arguments: Argument, **rest: Any) -> Op:
    """The record of an op. Where its calls end in other ops, `right` has an entry for each."""
    rights = right if isinstance(right, Mapping) else {name: right}
    rest["vocabulary"] = frozenset([*rights, *rest.get("vocabulary", ())])
    return Op(name, rest.pop("dtypes", ALL), by_arguments(rights), arguments=arguments, **rest)


def records_in(package: str) -> tuple[Op, ...]:
    """The `OPS` of each module of a package, so that a new family needs no entry elsewhere."""
    names = (found.name for found in pkgutil.iter_modules(sys.modules[package].__path__))
    modules = (import_module(f"{package}.{name}") for name in names if not name.startswith("test"))
    ops = (op for module in modules for op in getattr(module, "OPS", ()))
    return tuple(sorted(ops, key=lambda op: op.name))


def of_a_namespace(ops: Iterable[Op]) -> tuple[Op, ...]:
    """With what holds for every function of an array library: half precision, and memory."""
    return tuple(replace(op, dtypes=with_half(op.dtypes), checks_memory=True) for op in ops)

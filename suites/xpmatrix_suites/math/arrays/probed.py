"""Rules that no returned value shows, so that a probe of ``xpmatrix.dialects.surface`` looks.

Each such probe returns its problems beside the result of a plain call. Where the backend refuses
that call, or cannot compute it, the op's other checks say so and the rule is not judged.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from xpmatrix.inputs import Fill
from xpmatrix.model import Array, Call, Shape, Topic, Traits, arrays_in
from xpmatrix.ops import Capability, Case, Right, require
from xpmatrix.oracle import Advice, Expectation, Fault, Note, Remark, wrong
from xpmatrix.oracle.expectation import Raises, within

ERROR_TYPE = "error-type"
SIZE = 6
"""Of the first array of each probe."""


@dataclass(eq=False)
class Obeys(Expectation):
    advice: str = ""
    """Where the rule is only recommended, the topic of its advisory."""
    required_until: str = ""
    """The last version that required it all the same."""
    result: Expectation | None = None
    feature: Capability | None = None
    """A backend that declares that it lacks this is free of the rule."""
    refusable = True
    judged = 0

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        if self.feature and traits.capabilities.get(self.feature) is False:
            return
        advises = self.advice and traits.api_version > self.required_until
        problems, result = value
        for remark in self._remarks(problems, result, traits):
            if advises and isinstance(remark, Fault):
                remark = Advice(self.advice, remark.message)
            yield remark

    def _remarks(self, problems: Any, result: Any, traits: Traits) -> Iterator[Remark]:
        if problems is None:
            yield Note("whether its result shares memory could not be seen", Topic.COVERAGE)
        elif problems:
            yield from within(0, "", [wrong("; ".join(problems), value=[])])
        elif self.result:
            yield from within(1, "", self.result.judge(result, traits))


class RaisesRightly(Raises):
    """Of a probe that makes an invalid call, which is no everyday one."""

    refusable = True
    judged = 0

    def __init__(self, rule: Obeys) -> None:
        super().__init__("the call is invalid")
        self._rule = rule

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        return self._rule.judge(value, traits)


def probe(name: str, /, *args: Any, **kwargs: Any) -> Call:
    """A call of a function in ``xpmatrix.dialects.surface``."""
    return Call(f"surface:{name}", args, kwargs)


def rule(name: str, right: Right) -> dict[str, Right]:
    """The reference of a probe. Its arguments suit each other only as they are, so none shrinks."""

    def unshrunk(*args: Any) -> Expectation:
        require(all(x.size == SIZE for x in arrays_in(args)[:1]), "not the probe's own array")
        return right(*args)

    return {f"surface:{name}": unshrunk}


def sample(dtype: str, shape: int | Shape = (2, 3)) -> Array:
    """From a stream of its own, so that a further rule changes no other case."""
    return Fill(dtype, SIZE, 0).ordinary(shape)


def raising(error: str, valid: Call, invalid: Call) -> Case:
    """If the `invalid` call raises, then this `error`. The `valid` one is much like it."""
    both = ((made.args, dict(made.kwargs)) for made in (valid, invalid))
    return Case(probe("error_type", valid.op, *both, error), ERROR_TYPE)


def recommended_error(required_until: str = "") -> dict[str, Right]:
    return rule("error_type", lambda *_: RaisesRightly(Obeys(ERROR_TYPE, required_until)))


def staying(made: Call) -> Case:
    """The result must be on the device of the first argument."""
    x, *args = made.args
    return Case(probe("kept_device", made.op, x, args, dict(made.kwargs)), "keeps-device")


def on_its_device(since: str = "") -> dict[str, Right]:
    return rule("kept_device", lambda *_: Obeys().needing(since))


def tupled(name: str, count: int = 1) -> Callable[[Fill], Iterable[Case]]:
    """The sweep of an op that takes `count` vectors."""
    return lambda fill: [
        Case(probe("in_a_tuple", name, *(sample(fill.dtype, SIZE) for _ in range(number))), "tuple")
        for number in sorted({1, count})
    ]


def as_a_tuple(since: str = "") -> dict[str, Right]:
    return rule("in_a_tuple", lambda *_: Obeys().needing(since))

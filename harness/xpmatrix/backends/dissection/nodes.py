"""Each node alone on the inputs that it got, and what the program gives without its faults."""

import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.backends.dissection.network import Network, Step, Undefined, Values
from xpmatrix.backends.dissection.symptoms import (
    shapes_of,
    special_value,
    symptom_of,
    tolerances,
    with_ordinary_values,
)
from xpmatrix.model import Answer, Array, dtype_info
from xpmatrix.model.dissection import Detour, Dissection, SmallModel, Suspect, Symptom
from xpmatrix.model.errors import Refused

Run = Callable[[Any, list[Array]], list[Array]]
"""Runs a model on its inputs. Raises `Refused`."""
_MOST_SUSPECTS = 8


@dataclass(frozen=True)
class _Trial:
    """One step on some inputs. Either side may have no outputs."""

    got: list[Array] | None
    right: list[Array] | None
    symptom: Symptom | None


class Dissector:
    def __init__(
        self, network: Network, run: Run, inputs: list[Array], answer: Callable[..., Answer]
    ) -> None:
        self._network, self._run, self._inputs, self._answer = network, run, inputs, answer
        self._trials: dict[Hashable, _Trial] = {}

    def dissect(self, stop: int | None = None) -> Dissection:
        """With `stop`, only so many steps are run: a later one may end the process."""
        steps = self._network.steps
        faulty: dict[tuple[str, Symptom], Suspect] = {}

        def mend(step: Step, values: Values) -> list[Array] | None:
            trial = self._trial(step, values)
            if trial.symptom and (step.kernel, trial.symptom) not in faulty:
                faulty[step.kernel, trial.symptom] = self._suspect(step, values, trial)
            return trial.right if trial.symptom else trial.got

        values = self._walk(steps[:stop], mend)
        if stop is not None:
            upcoming = None
            if stop < len(steps) and all(name in values for name in steps[stop].inputs):
                upcoming = self._suspect(steps[stop], values, _Trial(None, None, Symptom.CRASH))
            return Dissection((), len(steps), tuple(faulty.values()), upcoming=upcoming)
        first = list(faulty.items())[:_MOST_SUSPECTS]
        suspects = tuple(
            replace(each, answer=self._answer_with_only(*fault)) for fault, each in first
        )
        # One fault may show in several ways, and spoil the answer only by all of them together.
        by_kernel = {each.kernel: each for each in reversed(suspects)}
        suspects += tuple(
            replace(each, answer=self._answer_with_only(k)) for k, each in by_kernel.items()
        )
        mended, detours = self._answer_from(values), tuple(self._detours())
        return Dissection((), len(steps), suspects, mended, detours, self._sole(values))

    def _walk(
        self, steps: Sequence[Step], outputs_of: Callable[[Step, Values], list[Array] | None]
    ) -> Values:
        """All values up to the first step that gives none that the next could take."""
        values = self._network.known(self._inputs)
        for step in (step for step in steps if step.runs(values)):
            outputs = outputs_of(step, values)
            if outputs is None or not all(map(self._network.fits, step.outputs, outputs)):
                break
            values.update(zip(step.outputs, outputs, strict=True))
        return values

    def _answer_from(self, values: Values) -> Answer | None:
        if not all(name in values for name in self._network.outputs):
            return None
        return self._answer(self._inputs, [values[name] for name in self._network.outputs])

    def _answer_with_only(self, kernel: str, symptom: Symptom | None = None) -> Answer | None:
        """The answer with this fault of a kernel, or all of its faults, and no others."""

        def mend_the_rest(step: Step, values: Values) -> list[Array] | None:
            trial = self._trial(step, values)
            kept = not trial.symptom or (step.kernel == kernel and symptom in (None, trial.symptom))
            return trial.got if kept else trial.right

        return self._answer_from(self._walk(self._network.steps, mend_the_rest))

    def _trial(self, step: Step, values: Values) -> _Trial:
        key = step, *((values[name].shape, values[name].tobytes()) for name in step.inputs)
        if key not in self._trials:
            got = None
            with contextlib.suppress(Refused):
                got = self._run(*self._network.cut([step], step.outputs, values))
            right = self._right(step, values)
            if right is None:
                # Nothing says what it should give, so what it gave stands, if it can.
                fits = got is None or all(map(self._network.fits, step.outputs, got))
                symptom = None if fits else Symptom.SHAPE
            elif got is None:
                symptom = Symptom.REFUSAL
            else:
                symptom = symptom_of(self._network, step, values, got, right)
            self._trials[key] = _Trial(got, right, symptom)
        return self._trials[key]

    def _right(self, step: Step, values: Values) -> list[Array] | None:
        with contextlib.suppress(Undefined):
            return self._network.right(step, values)
        return None

    def _suspect(self, step: Step, values: Values, trial: _Trial) -> Suspect:
        network, symptom = self._network, trial.symptom or Symptom.VALUE
        operands = [values[name] for name in step.inputs]
        content, fed = network.cut([step], step.outputs, values)
        model = SmallModel(network.format, network.text(content), fed)
        if trial.got is not None and trial.right is not None:
            bounds = tolerances(network, step, values, trial.right)
            model = replace(
                model,
                right=trial.right,
                tolerance=bounds if any(bound.any() for bound in bounds) else None,
                any_zero=network.accuracy(step, values).any_zero,
            )
            special = special_value(operands) or special_value(trial.right)
            # A kernel that is wrong on ordinary values too has one bug, not several.
            ordinary = {name: with_ordinary_values(values[name]) for name in step.inputs}
            if special and trial.symptom in (Symptom.VALUE, Symptom.SHAPE):
                symptom = symptom if self._trial(step, ordinary).symptom else special
            elif trial.symptom in (Symptom.ZERO_SIGN, Symptom.CLAMP):
                wrong = self._trial(step, ordinary).symptom is Symptom.VALUE
                symptom = Symptom.VALUE if wrong else symptom
        # An empty list of axes or sides says nothing of the data.
        data = [x for x in operands if x.shape != (0,) or x.dtype.name == step.dtype]
        shapes = shapes_of([*data, *(trial.right or self._right(step, values) or ())])
        if trial.symptom is Symptom.VALUE:
            shapes = shapes or network.regime(step, values)
        return Suspect(step.kernel, step.dtype, symptom, model, shapes, step.family)

    def _sole(self, values: Values) -> Suspect | None:
        """The only step that is no glue, if it is inexact but within its own tolerance."""
        working = [step for step in self._network.steps if not step.glue]
        if len(working) != 1 or not all(name in values for name in working[0].inputs):
            return None
        trial = self._trial(working[0], values)
        if trial.symptom or trial.got is None or trial.right is None:
            return None
        pairs = zip(trial.got, trial.right, strict=True)
        errors = [np.asarray(np.nan_to_num(abs(a.astype(np.float64) - b))) for a, b in pairs]
        suspect = self._suspect(working[0], values, trial)
        if not any(error.any() for error in errors):
            return None
        return replace(suspect, model=replace(suspect.model, tolerance=errors))

    def _detours(self) -> Iterator[Detour]:
        """Each cast that can lose digits or range, with the answer if it is left out."""
        casts = [step for step in self._network.steps if step.casts_to]
        # A type that the model only passes through is the detour, and not its start.
        ends = {x.dtype.name for x in self._inputs}
        ends |= {step.casts_to for step in casts if _is_lossy(step.casts_to, step.dtype)}
        ends |= {step.dtype for step in self._network.steps[-1:]}
        out = [step for step in casts if not _is_way_back(step, self._network.steps)]
        lossy = [(s.dtype, s.casts_to) for s in out if _is_lossy(s.dtype, s.casts_to)]
        for source, via in dict.fromkeys(pair for pair in lossy if pair[0] in ends):

            def bypass(step: Step, values: Values, pair: Any = (source, via)) -> list[Array] | None:
                if (step.dtype, step.casts_to) == pair:
                    return [values[step.inputs[0]]]
                return self._right(step, values)

            yield Detour(source, via, self._answer_from(self._walk(self._network.steps, bypass)))


def _is_way_back(cast: Step, steps: Sequence[Step]) -> bool:
    """Whether it undoes an earlier cast, and nothing more is computed in its type."""
    at = steps.index(cast)
    undoes = any((step.casts_to, step.dtype) == (cast.dtype, cast.casts_to) for step in steps[:at])
    return undoes and all(step.glue or step.dtype != cast.casts_to for step in steps[at:])


def _is_lossy(source: str, target: str) -> bool:
    """Whether a cast between numbers can lose digits or range."""
    if not {source, target} <= np.sctypeDict.keys():
        return False
    old, new = dtype_info(source), dtype_info(target)
    if old.boolean or new.boolean or (old.floating and new.integer):
        return False
    if old.integer and new.floating:
        return bool(old.limits.bits > new.limits.nmant + 1)
    return not np.can_cast(source, target)

"""The least part of a model on which a runtime's optimiser changes the answer."""

import contextlib
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from xpmatrix.backends.dissection.network import Network, Step
from xpmatrix.backends.dissection.nodes import Run
from xpmatrix.backends.dissection.symptoms import same
from xpmatrix.model import Array, dtype_info
from xpmatrix.model.dissection import Rewrite, SmallModel
from xpmatrix.model.errors import Refused


def smallest_rewrite(
    network: Network,
    inputs: list[Array],
    plain: Run,
    optimised: Run | None,
    without: Mapping[str, Run],
) -> Rewrite | None:
    """Without `optimised`, which may end the process, the model stays whole.

    `without` runs a model with one pass off, by that pass's name.
    """
    values = network.known(inputs)
    try:
        for step in network.steps:
            results = plain(*network.cut([step], step.outputs, values))
            values.update(zip(step.outputs, results, strict=True))
    except Refused:
        return None

    def difference(
        steps: Sequence[Step], outputs: Sequence[Hashable], run: Run | None = optimised
    ) -> list[Array] | None:
        """How far the optimiser moves each element; None if it changes nothing."""
        if not run or not outputs:
            return None
        right = [values[name] for name in outputs]
        with contextlib.suppress(Refused):
            got = run(*network.cut(steps, outputs, values))
            if same(got, right):
                return None
            return [*map(_distance, got, right)]
        return [np.zeros(each.shape) for each in right]

    steps, outputs = list(network.steps), list(network.outputs)
    moved = difference(steps, outputs)
    while moved:
        for dropped in reversed(steps):
            rest = [step for step in steps if step is not dropped]
            if less := difference(rest, _ends(rest)):
                steps, outputs, moved = rest, _ends(rest), less
                break
        else:
            break
    content, fed = network.cut(steps, outputs, values)
    # A script accepts any answer that is nearer the unoptimised one than the optimised one.
    halves = [np.asarray(each / 2) for each in moved] if moved else None
    model = SmallModel(
        network.format, network.text(content), fed, [values[name] for name in outputs], halves
    )
    working = [step for step in steps if not step.glue] or steps
    mending = (name for name, run in without.items() if not difference(steps, outputs, run))
    kernels = tuple(sorted({step.kernel for step in working}))
    return Rewrite(kernels, model, next(mending, "") if moved else "")


def _ends(steps: Sequence[Step]) -> list[Hashable]:
    read = {name for step in steps for name in step.inputs}
    return [name for step in steps for name in step.outputs if name not in read]


def _distance(got: Array, right: Array) -> Array:
    if got.shape != right.shape or not dtype_info(right).real_floating:
        return np.zeros(right.shape)
    return np.asarray(np.nan_to_num(abs(got.astype(np.float64) - right), posinf=0))

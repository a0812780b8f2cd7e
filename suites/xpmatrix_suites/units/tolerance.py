"""How far a right result may lie from the reference.

Converting an operand to another unit rounds it: the two scales, their quotient and the product
cost up to 4 eps, and a compound unit a few times that. How much of this reaches a result depends on
the function and the point, so it is measured: the reference runs again on operands that are off by
128 to 256 eps, in opposite pairs. An ill-conditioned result gets a wide bound that way, and one
beside a step (a floor, a comparison, a bin's edge) is left open. The backend's own rounding gets
64 eps of the output's largest element on top: four times OpenCL's loosest limit, that of `pow`.
"""

from dataclasses import dataclass

import numpy as np

from xpmatrix.model import Array, dtype_info, eps_of
from xpmatrix.oracle.dimensions import Unit
from xpmatrix.oracle.enclosure import same_elements
from .program import UnitProgram
from .step import Open, Perturb, Step

SINGLE_EPS = eps_of("float32")
_PERTURBATION_EPS = 256
_BACKEND_EPS = 64
_JUMP_SHARE, _JUMP_FLOORS = 0.01, 100
# Odd multipliers with well-mixed bits, from SplitMix64.
_MIXERS = (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB))


@dataclass(frozen=True, eq=False)
class Bound:
    """One output in SI units."""

    value: Array
    tolerance: Array


def normalised(value: Array, names: tuple[str, ...]) -> Array:
    for name in names:
        value = getattr(np, name)(value)
    return np.asarray(value)


def precision(program: UnitProgram) -> float:
    """The eps of the coarsest floating dtype in the call."""
    dtypes = [np.asarray(leaf.mantissa).dtype for leaf in program.leaves]
    infos = map(dtype_info, (*dtypes, program.last.dtype or "float64"))
    return max(float(info.limits.eps) for info in infos if info.floating)


def bounds(program: UnitProgram, eps: float) -> list[Bound]:
    """Raises `Open` where even the shape of the result depends on a rounding."""
    # Half precision is only ever a result's, which is rounded once.
    rounding, eps = 2 * eps, min(eps, SINGLE_EPS)
    exact = _converts_exactly(program)
    steps = (_PERTURBATION_EPS * eps, -_PERTURBATION_EPS * eps)
    runs = [program.perturbed(_perturbation(m, step, exact)) for m in _MIXERS for step in steps]
    runs += program.last.other_readings()
    found = []
    for position, output in enumerate(program.last.values()):
        names = program.last.row.normalisers.get(position, ())
        value, *others = (normalised(v, names) for v in (output, *(run[position] for run in runs)))
        if any(other.shape != value.shape for other in others):
            raise Open("the shape of the result hangs on how a conversion rounds")
        near = np.stack(others)
        same = same_elements(near, value)
        if not dtype_info(value).floating:
            found.append(Bound(value, np.where(same.all(axis=0), 0, np.inf)))
            continue
        spread = np.where(same, 0, abs(near - value)).max(axis=0)
        scale = float(abs(value[np.isfinite(value)]).max(initial=0))
        floor = max(_BACKEND_EPS * eps, rounding) * scale
        floor = max(floor, _rounded_mean(program.last, eps))
        # Four samples bound a smooth function, but say nothing of one that jumps between them.
        smooth = spread <= np.fmax(_JUMP_SHARE * abs(value), _JUMP_FLOORS * floor)
        found.append(Bound(value, np.where(smooth, spread + floor, np.inf)))
    return found


def _rounded_mean(step: Step, eps: float) -> float:
    """What equal elements may give as their spread, which no perturbation shows, as it keeps ties.

    Their computed mean is off by at most one eps for each, and so is each deviation from it.
    """
    if not step.row.deviation_power:
        return 0.0
    sizes = abs(np.asarray(step.numbers().args[0]))
    error = sizes.size * eps * float(sizes[np.isfinite(sizes)].max(initial=0))
    return error**step.row.deviation_power


def _converts_exactly(program: UnitProgram) -> bool:
    """Whole numbers of whole units beside a first operand in SI units: then ties must hold."""
    leaves = program.leaves
    if not leaves or leaves[0].unit.scale:
        return False
    return all(
        leaf.unit.whole and np.all(np.round(leaf.mantissa) == leaf.mantissa) for leaf in leaves
    )


def _perturbation(mixer: np.uint64, step: float, exact: bool) -> Perturb:
    """Equal numbers move alike unless they came through unlike conversions, so ties survive."""

    def perturb(value: Array, unit: Unit) -> Array:
        salt = np.float64(1 if exact else unit.size).view(np.uint64) >> np.uint64(7)
        bits = np.ravel(value.real).astype(np.float64).view(np.uint64)
        for _ in range(2):
            bits = (bits ^ (bits >> np.uint64(31)) ^ salt) * mixer
        noise = bits.view(np.int64).reshape(value.shape) / 2.0**64
        return np.asarray(value * (1 + step * (noise + np.copysign(0.5, noise))))

    return perturb

"""A leaky integrate-and-fire neuron, with units."""

from typing import Any

try:
    import brainunit as u
except ImportError:  # Without jax, only the library beneath brainunit imports.
    import saiunit as u

REST, THRESHOLD, RESET = -65.0 * u.mV, -50.0 * u.mV, -70.0 * u.mV
RESISTANCE, TIME_CONSTANT, STEP = 10.0 * u.Mohm, 20.0 * u.ms, 0.1 * u.ms


def step(v: Any, current: Any) -> tuple[Any, Any]:
    """The potential one step later, and whether the neuron fires."""
    v = v + (REST - v + RESISTANCE * current) * (STEP / TIME_CONSTANT)
    fires = v >= THRESHOLD
    return u.math.where(fires, RESET, v), fires


def simulate(v: Any, current: Any) -> Any:
    """The potential after 200 steps."""
    for _ in range(200):
        v, _fires = step(v, current)
    return v

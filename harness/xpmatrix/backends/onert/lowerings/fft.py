"""The functions of `fft` that need no complex dtype."""

from typing import Any

from xpmatrix.backends.onert.array import DataType, Tracer
from xpmatrix.backends.onert.errors import InvalidValue
from xpmatrix.dtypes._standard import REAL_FLOATING
from .checks import Axes, array, axes_of, integer, name_of
from .creation import arange
from .glue import FLOAT, cast
from .manipulation import roll


def _frequencies(cycles: Tracer, n: int, d: float, dtype: DataType | None) -> Tracer:
    if n < 1:
        raise InvalidValue("the window needs at least one sample")
    return array(cast(cycles, name_of(dtype, FLOAT)), REAL_FLOATING) / (n * d)


def fftfreq(
    n: int, /, *, d: float = 1.0, dtype: DataType | None = None, device: Any = None
) -> Tracer:
    half = integer(n) // 2
    return _frequencies(ifftshift(arange(-half, n - half, device=device)), n, d, dtype)


def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DataType | None = None, device: Any = None
) -> Tracer:
    return _frequencies(arange(integer(n) // 2 + 1, device=device), n, d, dtype)


def _shifted(x: Tracer, axes: Axes, direction: int) -> Tracer:
    x = array(x)
    chosen = axes_of(axes, x.ndim)
    return roll(x, tuple(direction * (x.shape[axis] // 2) for axis in chosen), axis=chosen)


def fftshift(x: Tracer, /, *, axes: Axes = None) -> Tracer:
    return _shifted(x, axes, 1)


def ifftshift(x: Tracer, /, *, axes: Axes = None) -> Tracer:
    return _shifted(x, axes, -1)

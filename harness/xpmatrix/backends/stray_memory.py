"""Memory that a backend should not read: beside its inputs, and in what it has not yet written."""

import contextlib
import ctypes
from collections.abc import Iterable, Iterator

import numpy as np

from xpmatrix.model import Array

_MARGIN = 64
_BESIDE_INPUT = 0x5B
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_PERTURB = -1, -3, -6
_mallopt = getattr(ctypes.CDLL(None), "mallopt", lambda option, value: 0)
_LARGEST_KEPT = 2**20
_KEPT_BY_NUMPY = 7
"""NumPy keeps so many freed buffers of each small size, and hands them out as they are."""


def between_margins(array: Array, *, fortran: bool = False) -> Array:
    """A copy, so placed that a read just outside it gives the same garbage in every run."""
    memory = np.empty(array.nbytes + 2 * _MARGIN, np.uint8)
    memory[:_MARGIN] = memory[-_MARGIN:] = _BESIDE_INPUT
    order = "F" if fortran else "C"
    copy: Array = np.ndarray(array.shape, array.dtype, memory, _MARGIN, order=order)  # type: ignore[arg-type]
    copy[...] = array
    if not array.size:
        poison_empty_arrays()
    return copy


def poison_empty_arrays() -> None:
    """Put garbage where NumPy's next empty arrays will lie, so that a read from one shows.

    Scripts hold this source, so it names no constant of this module.
    """
    # NumPy keeps seven freed buffers, and makes room for these only once it has handed those out.
    kept = [np.empty(0) for _ in range(7)]
    for _ in kept:
        np.full(16, 0x5B, np.uint8).resize(0, refcheck=False)
    kept.clear()


@contextlib.contextmanager
def poisoned(byte: int, sizes: Iterable[int]) -> Iterator[None]:
    """New memory holds garbage that follows `byte`: from glibc, and from NumPy at these `sizes`."""
    for size in (size for size in sizes if size <= _LARGEST_KEPT):
        buffers = [np.full(size, byte, np.uint8) for _ in range(_KEPT_BY_NUMPY)]
        buffers.clear()
    _mallopt(_M_PERTURB, byte)
    try:
        yield
    finally:
        _mallopt(_M_PERTURB, 0)


def reuse_freed_memory() -> None:
    """glibc would hand each large array back to the system, and fault the next in page by page."""
    _mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
    _mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)

"""Error budgets in ULP. The standard sets none for these functions; see docs/accuracy.md."""

# NumPy's AVX-512 kernels are documented to this limit (numpy/numpy#19478), beyond its own files.
_VECTORISED = 4


def published(*, opencl: int, numpy: int = 0) -> float:
    """From the limit of OpenCL C's full profile, and the larger in NumPy's umath-validation-set."""
    # NumPy counts from the rounded value, up to half a ULP from the exact one; the rest is margin.
    return max(opencl, numpy, _VECTORISED) + 1.0


# A stable formula for a part joins two real functions of 5 ULP with 12 roundings. In units of half
# the machine epsilon that is 2 * 10 + 12, and a ULP is at least one such unit.
COMPLEX_FUNCTION = 32.0

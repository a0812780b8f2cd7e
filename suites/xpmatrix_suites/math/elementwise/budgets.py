"""Error budgets in ULP. The standard sets none for these functions; see docs/accuracy.md."""

# The limit of OpenCL C's full profile, and the larger of the float32 and float64 limits in
# NumPy's umath-validation-set files (0 where it has no file).
_PUBLISHED = {
    "acos": (4, 3),
    "acosh": (4, 2),
    "asin": (4, 4),
    "asinh": (4, 2),
    "atan": (5, 3),
    "atan2": (6, 0),
    "atanh": (5, 2),
    "cos": (4, 2),
    "cosh": (4, 3),
    "exp": (3, 3),
    "expm1": (3, 3),
    "hypot": (4, 0),
    "log": (3, 4),
    "log10": (3, 4),
    "log1p": (2, 2),
    "log2": (3, 3),
    "pow": (16, 0),
    "sin": (4, 2),
    "sinh": (4, 2),
    "tan": (5, 4),
    "tanh": (5, 2),
}
# NumPy's AVX-512 kernels are documented to this limit (numpy/numpy#19478), beyond its own files.
_VECTORISED = 4
# NumPy counts from the rounded value, up to half a ULP from the exact one; the rest is margin.
REAL = {name: max(*limits, _VECTORISED) + 1.0 for name, limits in _PUBLISHED.items()}

# Below, u is half the machine epsilon. A ULP of x lies between u|x| and 2u|x|.

# In ULP of max(1, |result|), of which one is at least 2u. In m + log1p(exp(-d)), rounding d costs
# 0.4u, exp 4u, log1p 3u and the sum half a ULP: 4.2 ULP.
LOGADDEXP = 6.0

# Python's (x - x % y) / y - 1 rounds three times, and then moves to a whole number. That is the
# floor while the quotient is under 1 / (8u); beyond, it is within 3 ULP and one.
LARGE_QUOTIENT = 4.0

# The textbook product is within sqrt(5)u of its modulus (Brent, Percival and Zimmermann, 2007).
COMPLEX_PRODUCT = 4.0
# The textbook quotient is within 4 sqrt(2)u (Higham, Accuracy and Stability, lemma 3.5).
COMPLEX_QUOTIENT = 8.0
# A stable formula for a part joins two real functions of 5 ULP (10u each) with 12 roundings.
COMPLEX_FUNCTION = 32.0

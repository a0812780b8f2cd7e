"""Records: statistics, the utility functions, and the products of linear algebra."""

from xpmatrix_suites.math.statistics import contractions, diff, reductions

OPS = (*reductions.OPS, diff.DIFF, *contractions.OPS)

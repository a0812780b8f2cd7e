"""The standard's main namespace, and the array's operators and attributes."""

from xpmatrix_suites.math import arrays, elementwise, statistics, surface

OPS = (*elementwise.OPS, *statistics.OPS, *arrays.OPS, *surface.OPS)

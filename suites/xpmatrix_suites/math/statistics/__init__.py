"""Records: statistics, the utility functions, and the products of linear algebra."""

from xpmatrix.ops import records_in

OPS = records_in(__name__)

"""The suite dtypes: getting data in and out, mappings, promotion, casts and onert's binding."""

from xpmatrix.ops import records_in

OPS = records_in(__name__)

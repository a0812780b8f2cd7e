"""The standard beside its functions: constants, attributes, devices, DLPack and signatures."""

from xpmatrix.ops import records_in

OPS = records_in(__name__)

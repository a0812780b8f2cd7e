"""The standard beside its functions: constants, attributes, devices, DLPack and signatures."""

from xpmatrix_suites.math.surface import (
    attributes,
    conversions,
    interchange,
    namespace,
    signatures,
)

OPS = (*namespace.OPS, *attributes.OPS, *conversions.OPS, *interchange.OPS, *signatures.OPS)

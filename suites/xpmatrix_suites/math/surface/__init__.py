"""The standard beside its functions: constants, attributes, devices, DLPack and signatures."""

from xpmatrix_suites.math.surface import (
    _attributes,
    _conversions,
    _interchange,
    _namespace,
    _signatures,
)

OPS = (*_namespace.OPS, *_attributes.OPS, *_conversions.OPS, *_interchange.OPS, *_signatures.OPS)

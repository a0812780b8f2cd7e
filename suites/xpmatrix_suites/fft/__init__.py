"""The extension fft."""

from xpmatrix_suites.fft import frequencies, transforms

OPS = (*transforms.OPS, *frequencies.OPS)

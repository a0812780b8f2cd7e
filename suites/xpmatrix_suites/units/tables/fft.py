"""The functions of `fft`."""

import functools

from xpmatrix.dtypes._standard import COMPLEX, REAL_FLOATING
from ..forms import OWN, WITH_COMPLEX, A, form, rows
from ..rules import KEEP, raised, transform
from ..values import positive

_rows = functools.partial(rows, within="fft")
_CUBE = A[2, 3, 4]
_FORMS = {
    "": (1, (form(A), form(A, n=4, axis=0, norm="ortho"))),
    "2": (2, (form(A), form(_CUBE, s=(3, 2), axes=(0, 1), norm="forward"))),
    "n": (
        None,
        (form(_CUBE), form(_CUBE, axes=(1,)), form(_CUBE, s=(3, 2), axes=(0, 2), norm="ortho")),
    ),
}
_KINDS = (
    ("fft", 1, WITH_COMPLEX),
    ("ifft", -1, WITH_COMPLEX),
    ("irfft", -1, COMPLEX),
    ("rfft", 1, REAL_FLOATING),
)
_SPACING = A(positive).scalar

ROWS = (
    *(
        row
        for kind, sign, dtypes in _KINDS
        for suffix, (axes, forms) in _FORMS.items()
        for row in _rows(kind + suffix, transform(sign, axes), *forms, dtypes=dtypes)
    ),
    *_rows("fftshift ifftshift", KEEP, form(A), form(A, axes=1)),
    *_rows(
        "fftfreq rfftfreq",
        raised(-1).but(name="no array input", units=("msecond", "minute", "second")),
        *(form(5, d=_SPACING, dtype=OWN), form(4, d=_SPACING)),
    ),
)

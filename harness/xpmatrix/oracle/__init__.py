"""References and comparisons: what a right answer is. None of it imports a backend."""

from .arrays import WRONG_SHARE, Close, Exactly, Form, position_of, widen
from .expectation import (
    Advice,
    Equals,
    Expectation,
    Fault,
    Holds,
    Note,
    Parts,
    Remark,
    Unspecified,
    wrong,
)
from .ulp import is_subnormal, parts_of

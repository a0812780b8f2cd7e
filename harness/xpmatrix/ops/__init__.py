"""Declaring an op by its arguments, and what follows from that: cases, checks and reduction."""

from .capability import Capability
from .case import Case, Cost
from .record import Attempt, Index, Op, Plainer, declare, of_a_namespace, records_in
from .reference import (
    LeftOpen,
    MustRaise,
    Reference,
    Right,
    ShouldRaise,
    by_arguments,
    refusable,
    require,
)

"""Verdicts and the other fixed words of a finding, and how verdicts combine."""

from collections.abc import Iterable

from xpmatrix.model.str_enum import StrEnum


class Verdict(StrEnum):
    PASS = "pass"
    PARTIAL = "partial"
    INEXACT = "inexact"
    WRONG = "wrong"
    HANG = "hang"
    CRASH = "crash"
    UNSUPPORTED = "unsupported"
    UNAVAILABLE = "unavailable"
    ERROR = "error"

    @property
    def red(self) -> bool:
        return self in (Verdict.INEXACT, Verdict.WRONG, Verdict.HANG, Verdict.CRASH)

    @property
    def refused(self) -> bool:
        """The backend refuses some valid calls, or all."""
        return self in (Verdict.PARTIAL, Verdict.UNSUPPORTED)

    @property
    def fatal(self) -> bool:
        """The call ends its process, or must be ended."""
        return self in (Verdict.HANG, Verdict.CRASH)

    @property
    def judged(self) -> bool:
        """It says something of the backend: neither a missing library nor a harness error does."""
        return self not in (Verdict.UNAVAILABLE, Verdict.ERROR)

    @property
    def severity(self) -> int:
        """Orders the verdicts from `pass` to `crash`; `error` tops them."""
        return _BY_SEVERITY.index(self) + 1 if self in _BY_SEVERITY else 0


class Kind(StrEnum):
    """What is wrong in a finding. A crash or a hang gives no value, and is filed under that."""

    VALUE = "value"
    SIGN = "sign"
    SHAPE = "shape"
    DTYPE = "dtype"
    UNIT = "unit"
    REFUSAL = "refusal"


class Origin(StrEnum):
    """Where the case that first showed a finding came from."""

    FIXED = "fixed"
    RANDOM = "random"
    REPLAYED = "replayed"


class Layer(StrEnum):
    """The part of a backend, or of the way to it, that is at fault."""

    FRONTEND = "frontend"
    OPTIMISER = "optimiser"
    KERNEL = "kernel"
    BINDING = "binding"
    ADAPTER = "adapter"
    UNKNOWN = "unknown"


class Topic(StrEnum):
    """What a note is about."""

    TIES = "ties"
    """With the values ``rule`` (``half_even`` or ``half_away``), ``input`` and ``code``."""
    SUBNORMALS = "subnormals"
    NANS = "nans"
    ZEROS = "zeros"
    SHAPE = "shape"
    DTYPE = "dtype"
    COVERAGE = "coverage"
    """What was left out, or judged on something else."""
    OMITTED = "omitted"
    """The backend lawfully refuses some calls, or all; the value ``feature`` says which."""
    VERSION = "version"
    """All that the backend misses was added to the standard in ``since``, or later."""
    BUDGET = "budget"
    FLAKY = "flaky"
    """A crash or a hang that did not repeat; the value ``death`` says which."""
    STATE = "state"
    """What the ops ``after`` left behind in earlier cells made it fail, so it was judged afresh."""
    UNIT = "unit"
    """Of a user's function: the ``unit`` and the ``dimension`` of one ``result``."""
    ERROR = "error"
    """Likewise: its largest ``absolute`` error, and the inputs ``at`` which that is."""
    OTHER = "other"


_BY_SEVERITY = ("unsupported", "partial", "inexact", "wrong", "hang", "crash", "error")

_KIND_WORDS = {Kind.VALUE: "values", Kind.SIGN: "sign of zero", Kind.DTYPE: "result dtype"}


def in_words(verdict: Verdict, kind: Kind) -> str:
    """A fault as a user is told of it, such as ``wrong result dtype`` or ``crash``."""
    if verdict.refused:
        return "refused calls"
    if verdict in (Verdict.WRONG, Verdict.INEXACT) and kind is not Kind.REFUSAL:
        return f"{verdict} {_KIND_WORDS.get(kind, kind)}"
    return verdict.value


def combine(verdicts: Iterable[Verdict]) -> Verdict:
    """The worst verdict; a refused check beside an answered one gives `partial`."""
    present = set(verdicts)
    if len(present) == 1:
        return present.pop()
    worst = max(present, key=lambda verdict: verdict.severity)
    return Verdict.PARTIAL if worst is Verdict.UNSUPPORTED else worst

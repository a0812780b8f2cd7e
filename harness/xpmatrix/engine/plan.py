"""Everything that decides what a run does. Plain data, so that it can reach remote workers."""

import math

from msgspec import Struct

from xpmatrix.model.baseline import Entry
from xpmatrix.model.results import Budget, Function

EXHAUSTIVE = "exhaustive"
PROFILES = ("quick", "default", "thorough", EXHAUSTIVE)
_RANDOM_CASES = (1, 24, 240)
"""By depth."""


class Selection(Struct, frozen=True):
    """Names or globs; an empty tuple takes everything."""

    suite: tuple[str, ...] = ()
    op: tuple[str, ...] = ()
    dtype: tuple[str, ...] = ()
    backend: tuple[str, ...] = ()


class NamedBackend(Struct, frozen=True):
    """A backend that a project made from another."""

    base: str
    options: dict[str, str] = {}


class Stretch(Struct, omit_defaults=True):
    """What 2**24 inputs of the exhaustive profile left for one cell. Inputs are given as bits."""

    stretch_of: str
    """The cell's address."""
    number: int
    whole: bool = True
    """Each input was answered."""
    inputs: list[int] = []
    """Some that fail, and those with the worst errors."""
    span: tuple[int, int] | None = None
    """The first of a run of inputs that fail only together, and their number."""


class Plan(Struct):
    selection: Selection = Selection()
    profile: str = "default"
    seed: int = 0
    cases: int | None = None
    python: str | None = None
    in_process: bool = False
    api_version: str | None = None
    timeout: float = 20.0
    shard: tuple[int, int] | None = None
    """This shard, counted from 1, and the number of shards."""
    budgets: list[Budget] = []
    records: list[str] = []
    """Modules that hold a project's own op records."""
    functions: tuple[Function, ...] = ()
    """They make up the suite ``user``."""
    root: str = "."
    """The project's directory, in which its records and adapters are found."""
    options: dict[str, str] = {}
    """Each goes to the backends that know its key."""
    named: dict[str, NamedBackend] = {}
    skipped_dtypes: tuple[str, ...] = ()
    """They get no cell, and are no partner in another's."""
    known: dict[str, list[Entry]] = {}
    """A baseline's entries, by address in lower case."""
    journal: str = ""
    """The journal's path, where workers note what they import."""
    unanswered: dict[str, set[str]] = {}
    """By address too: of each cell with a known crash, the cases that died or were left out."""
    only: set[str] | None = None
    """The addresses to run, of those that the selection picks."""
    finished: set[str] = set()
    """Addresses that an interrupted run has already judged."""
    scanned: dict[str, dict[int, Stretch]] = {}
    """By address and number, those that are done."""
    scanning: bool = False
    """The work at hand is the remaining stretches, and not the cells."""

    def base_of(self, backend: str) -> str:
        return self.named[backend].base if backend in self.named else backend

    def offered_to(self, backend: str) -> dict[str, str]:
        return self.options | (self.named[backend].options if backend in self.named else {})

    @property
    def depth(self) -> int:
        return min(PROFILES.index(self.profile), len(_RANDOM_CASES) - 1)

    @property
    def random_cases(self) -> int:
        return _RANDOM_CASES[self.depth] if self.cases is None else self.cases

    def random_cases_of(self, share: float) -> int:
        return math.ceil(self.random_cases * share)

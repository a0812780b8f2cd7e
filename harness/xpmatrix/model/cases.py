"""Which cases of a cell fail, and in which elements: what the gate compares."""

import base64
import math
import zlib
from collections.abc import Iterable

from msgspec import Struct

from xpmatrix.model.verdict import Kind, Verdict

ID_LENGTH = 3
"""Characters in the id of a fixed case."""
RANDOM_MARK = "#"
"""Begins the id of a random case, which is its number in the run."""
LARGE_MARK = "^"
"""Begins the id of a fixed case of the check `large`."""
STRETCH_MARK = "!"
"""Begins the id of a stretch of the exhaustive profile: the first byte of its inputs."""
TIES, REAL_SPECTRUM = CPU_PARTS = "order of ties", "real spectrum"
"""The parts of failures that follow the CPU in whether they show on a given case."""
ALL_ELEMENTS = -1
GRADES = {Verdict.INEXACT: 2, Verdict.WRONG: 4}
"""A marginal element is one lower, and a last digit can move an element by one."""
_RAW_DEFLATE = -15
_MOST_MASK_BYTES = 2**23


class Failure(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One way in which one case fails."""

    case: str
    """Its id, followed by ``+`` and the variant if there is one."""
    check: str
    verdict: Verdict
    kind: Kind
    part: str = ""
    """Where a call has several things to judge, the one that failed."""
    marginal: bool = False
    """A change in the last digit could have left these elements under this verdict's limit."""
    elements: str = ""
    """Those that fail, as `pack_elements` writes them. Empty for all of them."""
    error: float | None = None
    message: str = ""
    shape: list[int] = []
    """Of the result, where its elements are judged one by one."""
    at: int = 0
    """The element of which the `message` speaks."""
    form: str = ""
    """A digest of its case without lengths and values, for a baseline of schema 1."""

    @property
    def key(self) -> tuple[str, Verdict, Kind]:
        return self.check, self.verdict, self.kind

    @property
    def barely_fails(self) -> bool:
        """A last digit could make these elements hold."""
        return self.marginal and self.verdict is Verdict.INEXACT

    def is_like(self, other: "Failure") -> bool:
        return (self.kind, self.part) == (other.kind, other.part)

    def beyond(self, known: Iterable["Failure"]) -> int:
        """Its elements that do not fail as badly among the `known`, but for a last digit."""
        alike = list(filter(self.is_like, known))
        elements = unpack_elements(self.elements)
        # "All of them" must not reach past the result's end. Only a run's own failures know it.
        if shapes := [each.shape for each in (self, *alike) if each.shape]:
            elements &= (1 << min(max(map(math.prod, shapes)), 8 * _MOST_MASK_BYTES)) - 1
        for other in alike:
            if self.verdict in GRADES and other.verdict in GRADES:
                covered = _grade(other) + 1 >= _grade(self)
            else:
                covered = family(other.verdict) is family(self.verdict)
            elements &= ~unpack_elements(other.elements) if covered else ALL_ELEMENTS
        return elements


def _grade(failure: Failure) -> int:
    return GRADES[failure.verdict] - failure.marginal


def family(verdict: Verdict) -> Verdict:
    """A stray write crashes or hangs by chance, and `unsupported` is `partial` throughout."""
    return {Verdict.HANG: Verdict.CRASH, Verdict.UNSUPPORTED: Verdict.PARTIAL}.get(verdict, verdict)


class LeftOut(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """Cases of one check that got no verdict, for one reason."""

    check: str
    cases: list[str]
    why: str = ""
    """What the backend did to prevent one. Empty where the harness chose not to ask."""


class CaseLog(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A case that it lists in `fixed`, and nowhere else, held."""

    fixed: str = ""
    """The ids of the fixed cases, run together."""
    random: str = ""
    """A digest of the random cases."""
    cut_short: bool = False
    """The cell ended early, so it has more fixed cases than it lists."""
    failures: list[Failure] = []
    left_out: list[LeftOut] = []
    erratic: dict[str, list[str]] = {}
    """By check, the cases that fail in another way each time, as on stray memory."""

    @property
    def fixed_ids(self) -> set[str]:
        return {self.fixed[at : at + ID_LENGTH] for at in range(0, len(self.fixed), ID_LENGTH)}

    @property
    def erratic_ids(self) -> set[str]:
        return {case for cases in self.erratic.values() for case in cases}

    @property
    def left_out_ids(self) -> set[str]:
        return {case for group in self.left_out for case in group.cases}


def worst_errors(log: CaseLog) -> dict[str, float]:
    """By check. That of a single case follows the CPU's last digit too much."""
    worst: dict[str, float] = {}
    for failure in log.failures:
        if failure.error:
            worst[failure.check] = max(failure.error, worst.get(failure.check, 0))
    return worst


def with_variant(case: str, variant: str) -> str:
    return f"{case}+{variant}" if variant else case


def split_variant(name: str) -> tuple[str, str]:
    case, _, variant = name.partition("+")
    return case, variant


def pack_elements(mask: bytes) -> str:
    """From one bit for each element in C order, the lowest bit of each byte first."""
    deflated = zlib.compress(mask.rstrip(b"\0"), 9, _RAW_DEFLATE)
    return base64.b64encode(deflated).decode().rstrip("=")


def unpack_elements(text: str) -> int:
    """Bit n stands for element n. Raises ValueError on what `pack_elements` did not write."""
    if not text:
        return ALL_ELEMENTS
    inflater = zlib.decompressobj(_RAW_DEFLATE)
    try:
        mask = inflater.decompress(base64.b64decode(text + "=="), _MOST_MASK_BYTES)
    except (zlib.error, ValueError) as error:
        raise ValueError(f"{text[:20]!r} is no set of elements") from error
    if not inflater.eof:
        raise ValueError(f"{text[:20]!r} is cut short, or over {_MOST_MASK_BYTES} bytes unpacked")
    return int.from_bytes(mask, "little")

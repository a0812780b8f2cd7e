"""The contents of results.json."""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

from msgspec import Struct, structs

from xpmatrix.model.cases import CaseLog
from xpmatrix.model.catalogue import Catalogue
from xpmatrix.model.outcome import Blame
from xpmatrix.model.source import Line
from xpmatrix.model.verdict import Kind, Layer, Origin, Topic, Verdict

MAX_TEXT = 400
"""The most characters that results keep of a message or an answer."""
SCHEMA = 2

Key: TypeAlias = tuple[str, Verdict, Kind]
"""What tells the findings of a cell apart: the check, the verdict and the kind."""

SEQUENCE = "sequence"
"""The check for a death that takes several calls. One for all: a stray write ends in any signal."""
STATE = "state-"
"""Begins the check for each thing that a call may leave changed, so that no leak hides another."""
DESCRIPTORS = "descriptors"
"""The symptom of a `STATE` finding whose call leaves files open."""


def judges_all_calls(check: str) -> bool:
    """Such a check has no cases, and a cell lists it only where it fails."""
    return check == SEQUENCE or check.startswith(STATE)


class EarlierCall(Struct, omit_defaults=True, forbid_unknown_fields=True):
    call: Any
    """Encoded as that of an `Example`."""
    variant: str = ""
    times: int = 1


class Example(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The smallest case that shows a finding. Empty where no call was made."""

    call: Any = None
    """A `Call` as `codec.encode` writes it, with its inputs bit for bit."""
    variant: str = ""
    wanted: Any = None
    """A `Wanted`, encoded likewise."""
    text: str = ""
    """The call as a person reads it."""
    returned: str = ""
    right: str = ""
    after: list[EarlierCall] = []
    """The calls that a fresh process must get first."""


class Culprit(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Whose fault a finding is: a `Blame` without its sentence."""

    party: str
    layer: Layer
    kernel: str = ""
    step: str = ""
    symptom: str = ""
    dtype: str = ""
    """The type of the tensors on which the `kernel` fails."""
    family: str = ""
    """What the fault lies in, where several kernels or steps share that."""


class BareModel(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The smallest model that shows the fault of a runtime."""

    format: Literal["onnx", "circle"]
    model: str
    """ONNX's text form, or the bytes of a Circle model in base64."""
    inputs: Any
    """A list of arrays, in the order of the model's inputs, as `codec.encode` writes it."""
    right: Any = None
    """The right outputs, likewise. Absent where any answer would do, as for a crash."""
    tolerance: Any = None
    """For each right output, an array of how far each element may be off. Absent means exact."""
    any_zero: bool = False
    """The sign of a zero in the outputs is open."""


class Reason(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Why a finding is `partial` or `unsupported`: its message as data."""

    raised: str = ""
    """The backend's exception, with its text."""
    needs: str = ""
    """The version of the standard that the call needs, if the backend declares an earlier one."""
    lacks_dtype: bool = False
    """A dtype cannot get into the backend and out again, so the op was never asked."""


class Finding(Struct, omit_defaults=True, forbid_unknown_fields=True):
    check: str
    verdict: Verdict
    kind: Kind
    message: str
    example: Example
    error: float | None = None
    """The worst error of an `inexact` finding, in `measure`."""
    budget: float | None = None
    measure: str = ""
    cause: str = ""
    """Which layer is at fault, where that could be told."""
    party_only: bool = False
    """The `cause` says whose fault it is, and nothing of why."""
    points: list[tuple[float, float]] = []
    """Pairs of input and error, for a plot."""
    origin: Origin | None = None
    """Absent where no call was made, and in a file of schema 1."""
    blame: Culprit | None = None
    """The `cause` as data."""
    reason: Reason | None = None
    everyday: bool | None = None
    """Its example is a call that any user might make. Absent where there is none."""
    bug: str = ""
    """The same for all findings of one root cause, in every run and selection."""
    warnings: list[str] = []
    """What the libraries warned of on the example."""
    traceback: str = ""
    """Of a refusal: the frames inside the libraries."""
    bare_model: BareModel | None = None
    """Where a runtime is at fault."""
    bare_call: Example | None = None
    """Where a plainer call than the example shows the fault, such as one without units."""
    baseline_reason: str = ""
    """What the baseline says of its bug: a person's words, or a link."""
    source: list[Line] = []
    """Of a user's function: each line at which it shows."""
    inputs: str = ""
    """Likewise, the smallest inputs of that function on which it shows."""

    @property
    def key(self) -> Key:
        return self.check, self.verdict, self.kind

    @property
    def explained(self) -> bool:
        """Its `cause` tells a user more than whose fault it is."""
        return bool(self.cause) and not self.party_only

    def blamed(self, blame: Blame | None) -> "Finding":
        """A copy with this `cause` and `blame`."""
        if blame is None:
            return self
        culprit = Culprit(*(getattr(blame, name) for name in Culprit.__struct_fields__))
        return structs.replace(self, cause=blame.cause, party_only=blame.party_only, blame=culprit)

    def explain(self, cause: str, culprit: Culprit) -> None:
        """Replace the blame, with a `cause` that says why."""
        self.cause, self.party_only, self.blame = cause, False, culprit


class NoteData(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A note without its sentence."""

    topic: Topic
    values: dict[str, str] = {}


class Advisory(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A lawful answer that the standard advises against, or that would hurt a user. Never red."""

    topic: str
    message: str
    example: Example
    source: list[Line] = []
    """Of a user's function: the lines that it is about."""


class Accuracy(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """How far off the answers of a cell that rounds were, over all its checks."""

    worst: float
    """The largest finite error, in `measure`, whatever its verdict."""
    measure: str
    """``ULP``, or ``bounds``: the share of the op's error bound for that input."""
    at: str
    """The operands of that element, or else the call."""
    budget: float | None = None
    not_finite_at: str = ""
    """Likewise, where nan or inf stands for a finite result, or the reverse."""
    points: list[tuple[float, float]] = []
    """The first operand, or its modulus, and the worst error, in each stretch of its range."""
    exhaustive: bool = False
    """Every input of the dtype was tried."""


class Cell(Struct, omit_defaults=True, forbid_unknown_fields=True):
    suite: str
    op: str
    dtype: str
    backend: str
    verdict: Verdict
    calls: int
    values: int
    checks: dict[str, Verdict]
    findings: list[Finding]
    notes: list[str] = []
    route: str = ""
    """``native`` or ``composed`` on onert."""
    section: str = ""
    since: str = ""
    """The first version of the standard that has this op on this dtype; empty outside it."""
    extension: bool = False
    """The dtype is beyond the standard."""
    note_data: list[NoteData] = []
    """One for each of the `notes`, in their order; or none."""
    advisories: list[Advisory] = []
    kernels: list[str] = []
    """The ONNX operators or Circle builtins in the models that it ran."""
    kernels_right: dict[str, list[str]] = {}
    """For each kernel, the tensor types on which it was part of a right answer."""
    accuracy: Accuracy | None = None
    """Absent where nothing was rounded."""
    cases: CaseLog | None = None
    """Absent where no case was answered, and in results of schema 1 or of array-api-tests."""

    @property
    def address(self) -> str:
        return f"{self.suite}/{self.op}/{self.dtype}/{self.backend}"

    @property
    def order(self) -> tuple[str, ...]:
        """Sorts the cells of a file, however the run was split."""
        return self.suite, self.op, self.dtype, self.backend

    def noted(self) -> Iterator[tuple[str, NoteData]]:
        """Each note with its data."""
        data = self.note_data or [NoteData(Topic.OTHER)] * len(self.notes)
        return zip(self.notes, data, strict=True)


class Budget(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A project's own error budget, in the measure of the op's findings."""

    op: str
    limit: float
    reason: str
    dtype: str = "*"
    backend: str = "*"


QUANTIZED_PRODUCTS = "quantized products"
"""The section whose checks are forms of one product, which tables set side by side."""


class Function(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A user's function, as a project or `check` names it."""

    function: str
    """``MODULE:FUNCTION``."""
    inputs: tuple[str, ...]
    name: str = ""
    """Its op in an address, where that is not the function's own name."""


class RuntimeInfo(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The runtime beneath a backend that builds models."""

    name: str
    kernels: list[str]
    """All operators or builtins of its model format."""


class Run(Struct, omit_defaults=True, forbid_unknown_fields=True):
    seed: int
    profile: str
    complete: bool
    versions: dict[str, dict[str, str]]
    """By backend, then by distribution."""
    xpmatrix: str = ""
    api_versions: dict[str, str] = {}
    """The version of the standard that each backend was judged by."""
    selection: dict[str, list[str]] = {}
    """The patterns given for suite, op, dtype and backend; an absent key means all."""
    shards: list[int] = []
    """The shards held, of `shard_count`. Empty for a run that is not, or no longer, split."""
    shard_count: int = 0
    merged: bool = False
    """Made by `merge`; with `shards`, it is incomplete only for want of the other shards."""
    cases: int | None = None
    """Random cases per cell, where that was not left to the profile."""
    budgets: list[Budget] = []
    hypothesis: str = ""
    """The version of Hypothesis, on which the random cases of a seed depend."""
    runtimes: dict[str, RuntimeInfo] = {}
    """By backend."""
    options: dict[str, dict[str, str]] = {}
    """By backend: the options that it was given."""
    bases: dict[str, str] = {}
    """For each backend that a project made from another, that other one."""
    skipped_dtypes: list[str] = []
    catalogue: Catalogue = {}
    """The cells that this release has, in the suites of the run."""
    only_failed: bool = False
    """Made by ``run --failed``."""


class Results(Struct, forbid_unknown_fields=True):
    schema: int
    run: Run
    cells: list[Cell]

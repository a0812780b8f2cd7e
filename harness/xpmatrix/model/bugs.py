"""The id that findings of one root cause share. It follows from a finding's own evidence alone."""

import hashlib
import re

from xpmatrix.model.operators import function_of
from xpmatrix.model.outcome import UNKNOWN
from xpmatrix.model.results import Cell, Culprit, Finding, Reason
from xpmatrix.model.verdict import Layer

_PARTICULARS = re.compile(
    r"\b(?:bool|double|(?:u?int|b?float|complex)\d*)\b|\b0x[0-9a-f]+|[(\[][-\d, ]*[)\]]"
    r"|(?<![\d.])(?!20\d\d\.12)\d[\d.]*",
    re.IGNORECASE,
)
_SEQUENCE = re.compile(r"[-(\[ ]{0,8}#(?:[-+#,()\[\]\s]|e(?=[-+]#))*")


def name_bugs(cell: Cell) -> None:
    """Give each finding that lacks one its id."""
    for finding in cell.findings:
        finding.bug = finding.bug or _bug_id(cell, finding)


def _bug_id(cell: Cell, finding: Finding) -> str:
    blame = finding.blame or Culprit(UNKNOWN, Layer.UNKNOWN)
    if finding.verdict.red:
        place = blame.family or blame.kernel or function_of(blame.step or cell.op)
        return _slug(blame.party, place, blame.symptom or finding.kind)
    reason = finding.reason or Reason()
    op = "" if reason.raised or reason.lacks_dtype else function_of(cell.op)
    digest = hashlib.sha256(_generalised(reason.raised, cell).encode()).hexdigest()[:6]
    return _slug(blame.party, "refuses", op, digest)


def _generalised(text: str, cell: Cell) -> str:
    """An exception's text without the op, dtypes and numbers that it happens to name."""
    names = {cell.dtype, cell.op, cell.op.rpartition(".")[2], function_of(cell.op)}
    words = ["#" if word in names else word for word in re.split(r"(\w+)", text)]
    return _SEQUENCE.sub("#", _PARTICULARS.sub("#", "".join(words)))


def _slug(*parts: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", " ".join(parts).casefold()))

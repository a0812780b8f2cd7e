"""Results of schema 1, which held blame, reasons and the topics of notes only as sentences.

These are the sentences that xpmatrix wrote at that schema. They are read here and nowhere else.
"""

import re

from msgspec import structs

from xpmatrix.model import Layer, Topic
from xpmatrix.model.outcome import HARNESS, THE_BACKEND, UNKNOWN
from xpmatrix.model.results import SCHEMA, Culprit, Finding, NoteData, Reason, Results

_BUILTIN = r"onert's (?P<kernel>[A-Z0-9_]+)"
_STEP = r"(?P<step>\S+)"
_CAUSES = {
    "onnxruntime's optimiser:": Culprit("onnxruntime", Layer.OPTIMISER),
    "onnxruntime's kernel:": Culprit("onnxruntime", Layer.KERNEL),
    "ndonnx's graph:": Culprit("ndonnx", Layer.FRONTEND),
    "the graph or onnxruntime:": Culprit(UNKNOWN, Layer.UNKNOWN),
    f"{_BUILTIN} is wrong": Culprit("onert", Layer.KERNEL, symptom="wrong-value"),
    f"{_BUILTIN} gives a wrong shape": Culprit("onert", Layer.KERNEL, symptom="wrong-shape"),
    f"{_BUILTIN} leaves output": Culprit("onert", Layer.KERNEL, symptom="unwritten-output"),
    f"{_BUILTIN} ends the process": Culprit("onert", Layer.KERNEL, symptom="crash"),
    "onert ends the process": Culprit("onert", Layer.UNKNOWN, symptom="crash"),
    "onert's executor:": Culprit("onert", Layer.UNKNOWN, symptom="wrong-value"),
    "the harness's lowering": Culprit(HARNESS, Layer.FRONTEND),
    "the harness's tracing array": Culprit(HARNESS, Layer.FRONTEND, symptom="tracing"),
    "the harness's adapter": Culprit(HARNESS, Layer.ADAPTER),
    "brainunit: it alone knows": Culprit("brainunit", Layer.FRONTEND, symptom="units"),
    "brainunit: it chooses": Culprit("brainunit", Layer.FRONTEND, symptom="dispatch"),
    "brainunit: its page": Culprit("brainunit", Layer.FRONTEND, symptom="claim"),
    f"brainunit: the backend's {_STEP} is right": Culprit("brainunit", Layer.FRONTEND),
    f"brainunit: it answers wrongly where the backend's {_STEP}": Culprit(
        "brainunit", Layer.FRONTEND, symptom="answers-refused-call"
    ),
    f"the backend, not brainunit: its {_STEP} fails": Culprit(THE_BACKEND, Layer.UNKNOWN),
    "brainunit or the backend:": Culprit(UNKNOWN, Layer.UNKNOWN, symptom="untried"),
    f"{_STEP}: the first step of the round trip": Culprit(
        THE_BACKEND, Layer.UNKNOWN, symptom="first-step"
    ),
}
_NOTES = {
    "subnormals are": Topic.SUBNORMALS,
    "nans are|a nan comes back": Topic.NANS,
    "signed zeros are": Topic.ZEROS,
    "a dimension of the result": Topic.SHAPE,
    "the default .* dtype is|a uint8 tensor": Topic.DTYPE,
    "some cases were left|functions that are absent|judged on|not covered:": Topic.COVERAGE,
    r"\d+ of \d+ tests were skipped": Topic.COVERAGE,
    "budget changed": Topic.BUDGET,
    ".* on a call that a fresh process answered": Topic.FLAKY,
}
_TIE_RULES = {"to even": "half_even", "away from zero": "half_away"}
_TIE = re.compile(rf"ties round ({'|'.join(_TIE_RULES)}): (\S+) at scale 1 gives (\S+)")
_NEEDS = re.compile(r"(?:needs (\d{4}\.\d\d); )?(.*)", re.DOTALL)
_LACKS_DTYPE = re.compile(r"the backend (has no|cannot hold) \w+: (.*)", re.DOTALL)
_ANSWERED = ("beyond the harness's own lowering: ", "the page promises ")


def migrate(results: Results) -> None:
    """Bring results of schema 1 up to date. A finding's origin is unknown, and stays absent."""
    results.schema = SCHEMA
    for cell in results.cells:
        cell.note_data = [_note_data(text) for text in cell.notes]
        for finding in cell.findings:
            if finding.cause:
                finding.blame = _culprit(finding.cause, cell.backend)
            if finding.verdict.refused:
                finding.reason = _reason(finding)


def _culprit(cause: str, backend: str) -> Culprit:
    for pattern, culprit in _CAUSES.items():
        if match := re.match(pattern, cause):
            party = backend if culprit.party == THE_BACKEND else culprit.party
            return structs.replace(culprit, party=party, **match.groupdict())
    # A project's own record wrote it. As the symptom, it keeps unlike causes apart.
    return Culprit(UNKNOWN, Layer.UNKNOWN, symptom=cause)


def _reason(finding: Finding) -> Reason:
    if lacks := _LACKS_DTYPE.match(finding.message):
        return Reason(raised=lacks[2] if lacks[1] == "has no" else "", lacks_dtype=True)
    needs, rest = _NEEDS.findall(finding.message)[0]
    returned = finding.example.returned
    answered = rest.startswith(_ANSWERED) or (needs and returned and not returned.startswith(rest))
    return Reason(raised="" if answered else rest, needs=needs)


def _note_data(text: str) -> NoteData:
    if tie := _TIE.fullmatch(text):
        return NoteData(Topic.TIES, {"rule": _TIE_RULES[tie[1]], "input": tie[2], "code": tie[3]})
    topics = (topic for pattern, topic in _NOTES.items() if re.match(pattern, text))
    return NoteData(next(topics, Topic.OTHER))

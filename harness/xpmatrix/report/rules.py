"""Findings of a probe, which tries one rule of the standard and lists how it was broken.

Such a finding is stored as a wrong value: that list, in place of an empty one.
"""

from xpmatrix.model.results import Advisory, Finding

_INDEX_OBJECT = "index-object"
_SYMPTOMS = {_INDEX_OBJECT: "error in place of an answer", "error-type": "wrong type of error"}
_RIGHT = {_INDEX_OBJECT: "the same as with plain integers"}
_WHY_LAWFUL = {
    _INDEX_OBJECT: (
        ". That is lawful here, as a bound of a slice: the standard asks for such objects only as "
        "whole indices"
    )
}


def breaks_a_rule(finding: Finding) -> bool:
    return finding.example.right == "[]" and finding.message == finding.example.returned


def symptom_of_rule(finding: Finding) -> str:
    return _SYMPTOMS.get(finding.check, "wrong behaviour")


def answers_of(finding: Finding) -> tuple[str, str]:
    """What was returned, and what is right. Of a broken rule, the message says the first."""
    if breaks_a_rule(finding):
        return "", _RIGHT.get(finding.check, "")
    return finding.example.returned, finding.example.right


def advice_of(advisory: Advisory) -> str:
    """Its message, and where the same is a bug elsewhere, why it is none here."""
    return advisory.message + _WHY_LAWFUL.get(advisory.topic, "")

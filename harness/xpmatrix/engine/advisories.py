"""From the advice that a cell drew to its stored advisories."""

from xpmatrix.dialects.text import answer_of, code_of
from xpmatrix.engine.tally import Advised, Tally
from xpmatrix.model import Answer, codec
from xpmatrix.model.results import MAX_TEXT, Advisory, Example


def advisories_of(tally: Tally) -> list[Advisory]:
    return [_advisory(advised) for _, advised in sorted(tally.advised.items())]


def _advisory(advised: Advised) -> Advisory:
    call, outcome = advised.case.call, advised.outcome
    returned = answer_of(call, outcome.value) if isinstance(outcome, Answer) else str(outcome)
    example = Example(
        codec.encode(call), advised.variant, text=code_of(call), returned=returned[:MAX_TEXT]
    )
    return Advisory(advised.advice.topic, advised.advice.message[:MAX_TEXT], example)

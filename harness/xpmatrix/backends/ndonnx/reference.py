"""ONNX's own evaluator, which says what a model means."""

import functools
from typing import Any

from xpmatrix.backends.models import Runtime, Session


class ReferenceEvaluator(Runtime):
    name = "onnx"

    def load(self, model: Any) -> Session:
        import onnx.reference

        evaluator: Any = onnx.reference.ReferenceEvaluator(model)
        return functools.partial(evaluator.run, None)

    def kernels(self) -> tuple[str, ...]:
        import onnx.defs

        schemas = onnx.defs.get_all_schemas()
        return tuple(sorted(each.name for each in schemas if not (each.domain or each.deprecated)))

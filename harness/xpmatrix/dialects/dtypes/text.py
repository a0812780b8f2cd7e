"""The line of each probe that a user would write."""

from xpmatrix.dialects.dtypes import PROBES
from xpmatrix.dialects.text import filled
from xpmatrix.model import Call

TEMPLATES = {
    "carry": "asarray(np.array({elements}, {dtype}))",
    "onnx_types": "x = argument(shape=(2,), dtype={name:name}); build(dict(x=x), dict(y=x[...]))",
    "onnx_parameters": "QuantizeLinear(argument(shape={shape}), {scale}, "
    "{storage:name}({zero_point}){where:more})",
}


def code(name: str, node: Call) -> str:
    text = filled(TEMPLATES[name], PROBES[name], node)
    return text.replace("np.array", "np.ma.array") if name == "carry" and node.args[-1] else text

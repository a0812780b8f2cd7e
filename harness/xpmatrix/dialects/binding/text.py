"""The line of each probe that a user would write."""

from xpmatrix.dialects.binding import OF_MODELS, PROBES
from xpmatrix.dialects.text import filled
from xpmatrix.model import Call

TEMPLATES = {
    "as_numpy_dtype": "np.array({values}, dtype=onert.{name:name})",
    "attributes": "onert.{name:name}",
    "equal_objects": "onert.{name:name} == other",
    "infer": ".infer([np.array({values}, {dtype})])",
    "loaded": "onert.experimental.train.DataLoader(np.array({values}, {dtype}), ...)",
    "new_tensorinfo": "onert.tensorinfo()",
    "quantization_of": ".input_tensorinfo(0).scale",
    "reassigned_dtype": ".input_tensorinfo(0).dtype = its_own_dtype",
    "reported_object": ".input_tensorinfo(0).dtype == onert.{name:name}",
    "run_on_zeros": ".infer([np.zeros(info.dims, info.dtype) for info in its_tensorinfos])",
    "tensorinfo": ".input_tensorinfo(0)",
    "without_scale": ".infer([np.array({values}, {dtype})])",
}


def code(name: str, node: Call) -> str:
    if name not in OF_MODELS and name in TEMPLATES:
        return filled(TEMPLATES[name], PROBES[name], node)
    tensor_type, _, *rest = node.args
    model = f"a_model_of_{tensor_type}{'_with_no_scale' * (name == 'without_scale')}"
    if name == "nnfw_types":
        return f"nnfw_input_tensorinfo({model}, 0).dtype"
    call = filled(TEMPLATES[name], PROBES[name], Call(name, tuple(rest)), given=2)
    in_order = call.replace(")])", ", order='F')])") if rest[-1:] == ["fortran"] else call
    return f"onert.infer.session({model}){in_order}"

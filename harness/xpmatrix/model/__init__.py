"""Plain data that every part shares. It imports nothing else of xpmatrix."""

from .calls import TOGETHER, Array, Call, Constant, DType, Shape, arrays_in, call, map_leaves, walk
from .dtype import DTypeInfo, dtype_info, eps_of
from .outcome import Answer, Blame, Death, HarnessError, Named, Outcome, Refusal
from .traits import API_VERSIONS, Interface, Traits, Variant
from .verdict import Kind, Layer, Origin, Topic, Verdict, combine

"""The parameters of the standard's functions and methods, and the versions that added them."""

from xpmatrix.dtypes import _standard as dtypes

KINDS = {
    "bool": dtypes.BOOL,
    "signed integer": dtypes.SIGNED,
    "unsigned integer": dtypes.UNSIGNED,
    "integral": dtypes.INTEGER,
    "real floating": dtypes.REAL_FLOATING,
    "complex floating": dtypes.COMPLEX,
    "numeric": dtypes.NUMERIC,
}
"""By the names that `isdtype` takes. onert's adapter has its own, for this one to judge."""

# A name that starts with a dot is a method of the array, whose `self` is left out.
_NAMES_BY_PARAMETERS = {
    "": (
        ".__abs__ .__bool__ .__complex__ .__dlpack_device__ .__float__ .__index__ .__int__"
        " .__invert__ .__neg__ .__pos__ __array_namespace_info__"
        " __array_namespace_info__().capabilities __array_namespace_info__().default_device"
        " __array_namespace_info__().devices"
    ),
    "other, /": (
        ".__add__ .__and__ .__eq__ .__floordiv__ .__ge__ .__gt__ .__le__ .__lshift__ .__lt__"
        " .__matmul__ .__mod__ .__mul__ .__ne__ .__or__ .__pow__ .__rshift__ .__sub__ .__truediv__"
        " .__xor__"
    ),
    "*, api_version=None": ".__array_namespace__",
    "*, stream=None, max_version=None, dl_device=None, copy=None": ".__dlpack__",
    "key, /": ".__getitem__",
    "key, value, /": ".__setitem__",
    "device, /, *, stream=None": ".to_device",
    "start, /, stop=None, step=1, *, dtype=None, device=None": "arange",
    "obj, /, *, dtype=None, device=None, copy=None": "asarray",
    "shape, *, dtype=None, device=None": "empty ones zeros",
    "x, /, *, dtype=None, device=None": "empty_like ones_like zeros_like",
    "n_rows, n_cols=None, /, *, k=0, dtype=None, device=None": "eye",
    "x, /, *, device=None, copy=None": "from_dlpack",
    "shape, fill_value, *, dtype=None, device=None": "full",
    "x, /, fill_value, *, dtype=None, device=None": "full_like",
    "start, stop, /, num, *, dtype=None, device=None, endpoint=True": "linspace",
    "*arrays, indexing='xy'": "meshgrid",
    "x, /, *, k=0": "tril triu",
    "x, dtype, /, *, copy=True, device=None": "astype",
    "from_, to, /": "can_cast",
    "type, /": "finfo iinfo",
    "dtype, kind": "isdtype",
    "*arrays_and_dtypes": "result_type",
    "x, /": (
        "abs acos acosh asin asinh atan atanh bitwise_invert ceil conj cos cosh exp expm1 floor"
        " imag isfinite isinf isnan log log1p log2 log10 logical_not negative positive real"
        " reciprocal round sign signbit sin sinh square sqrt tan tanh trunc linalg.det linalg.eig"
        " linalg.eigh linalg.eigvalsh linalg.eigvals linalg.inv linalg.matrix_transpose"
        " linalg.slogdet linalg.svdvals matrix_transpose nonzero unique_all unique_counts"
        " unique_inverse unique_values"
    ),
    "x1, x2, /": (
        "add atan2 bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor"
        " copysign divide equal floor_divide greater greater_equal hypot less less_equal logaddexp"
        " logical_and logical_or logical_xor maximum minimum multiply nextafter not_equal pow"
        " remainder subtract linalg.matmul linalg.outer linalg.solve matmul"
    ),
    "x, /, min=None, max=None": "clip",
    "x, /, *, n=None, axis=-1, norm='backward'": (
        "fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft"
    ),
    "x, /, *, s=None, axes=None, norm='backward'": "fft.fftn fft.ifftn fft.rfftn fft.irfftn",
    "n, /, *, d=1.0, dtype=None, device=None": "fft.fftfreq fft.rfftfreq",
    "x, /, *, axes=None": "fft.fftshift fft.ifftshift",
    "x, indices, /, *, axis=None": "take",
    "x, indices, /, *, axis=-1": "take_along_axis",
    "*, device=None": "__array_namespace_info__().default_dtypes",
    "*, device=None, kind=None": "__array_namespace_info__().dtypes",
    "x, /, *, upper=False": "linalg.cholesky",
    "x1, x2, /, *, axis=-1": "linalg.cross linalg.vecdot vecdot",
    "x, /, *, offset=0": "linalg.diagonal",
    "x, /, *, keepdims=False, ord='fro'": "linalg.matrix_norm",
    "x, n, /": "linalg.matrix_power",
    "x, /, *, rtol=None": "linalg.matrix_rank linalg.pinv",
    "x, /, *, mode='reduced'": "linalg.qr",
    "x, /, *, full_matrices=True": "linalg.svd",
    "x1, x2, /, *, axes=2": "linalg.tensordot tensordot",
    "x, /, *, offset=0, dtype=None": "linalg.trace",
    "x, /, *, axis=None, keepdims=False, ord=2": "linalg.vector_norm",
    "*arrays": "broadcast_arrays",
    "*shapes": "broadcast_shapes",
    "x, /, shape": "broadcast_to",
    "arrays, /, *, axis=0": "concat stack",
    "x, /, axis": "expand_dims squeeze",
    "x, /, *, axis=None": "flip",
    "x, source, destination, /": "moveaxis",
    "x, /, axes": "permute_dims",
    "x, repeats, /, *, axis=None": "repeat",
    "x, /, shape, *, copy=None": "reshape",
    "x, /, shift, *, axis=None": "roll",
    "x, repetitions, /": "tile",
    "x, /, *, axis=0": "unstack",
    "x, /, *, axis=None, keepdims=False": "argmax argmin count_nonzero max mean min all any",
    "x1, x2, /, *, side='left', sorter=None": "searchsorted",
    "condition, x1, x2, /": "where",
    "x1, x2, /, *, invert=False": "isin",
    "x, /, *, axis=-1, descending=False, stable=True": "argsort sort",
    "x, /, *, axis=None, dtype=None, include_initial=False": "cumulative_prod cumulative_sum",
    "x, /, *, axis=None, dtype=None, keepdims=False": "prod sum",
    "x, /, *, axis=None, correction=0.0, keepdims=False": "std var",
    "x, /, *, axis=-1, n=1, prepend=None, append=None": "diff",
}
PARAMETERS = {name: text for text, names in _NAMES_BY_PARAMETERS.items() for name in names.split()}

_ADDED = {
    "2022.12": ".__complex__ isdtype conj imag real take",
    "2023.12": (
        "signbit copysign hypot maximum minimum clip moveaxis repeat tile unstack searchsorted"
        " cumulative_sum"
    ),
    "2024.12": "reciprocal nextafter take_along_axis count_nonzero cumulative_prod diff",
    "2025.12": "linalg.eig linalg.eigvals broadcast_shapes isin",
}
_FAMILIES_ADDED = {"fft.": "2022.12", "__array_namespace_info__": "2023.12"}
_LATER_KEYWORDS = {
    "linalg.trace": ("2022.12", ("dtype",)),
    "astype": ("2023.12", ("device",)),
    "from_dlpack": ("2023.12", ("device", "copy")),
    ".__dlpack__": ("2023.12", ("max_version", "dl_device", "copy")),
    "fft.fftfreq": ("2024.12", ("dtype",)),
    "fft.rfftfreq": ("2024.12", ("dtype",)),
}


def keyword_since(name: str, *keywords: str) -> str:
    """The first version that has this function with these keywords."""
    versions = [version for version, names in _ADDED.items() if name in names.split()]
    versions += [version for start, version in _FAMILIES_ADDED.items() if name.startswith(start)]
    version, later = _LATER_KEYWORDS.get(name, ("", ()))
    return max(["2021.12", *versions, version if set(keywords) & set(later) else ""])

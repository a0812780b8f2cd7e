import numpy as np
import pytest

from xpmatrix.inputs.fill import extreme_values


@pytest.mark.parametrize("dtype", ["float16", "float8_e4m3fn", "float8_e5m2"])
def test_a_size_that_underflows_is_plus_zero_on_every_cpu(dtype):
    values = extreme_values(dtype).astype("float64")
    assert np.signbit(values[values == 0]).tolist() == [False]

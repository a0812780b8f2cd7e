"""A record whose reference fails, which makes a cell an `error`."""

from xpmatrix import Op, call


def sweep(fill):
    return [call("exp2", fill.ordinary((3,)))]


def draw(draw):
    return call("exp2", draw.ordinary((3,)))


OPS = [Op("exp2", ("float32",), lambda made: 1 / 0, sweep, draw)]

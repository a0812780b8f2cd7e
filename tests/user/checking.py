"""A quick `xpmatrix.check`, and the lines of source that it names."""

import inspect

import xpmatrix


def check(function, *specs, backend="numpy"):
    return xpmatrix.check(function, *specs, backend=backend, profile="quick", raises=False)


def line_of(function, text):
    lines, first = inspect.getsourcelines(function)
    return first + next(place for place, line in enumerate(lines) if text in line)


def numbers(told):
    return [line.line for line in told.source]

"""Refusals that the tracer means, told apart from its mistakes."""

import contextvars
import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from xpmatrix.model.errors import HarnessBug

_P = ParamSpec("_P")
_R = TypeVar("_R")
_inside_lowering = contextvars.ContextVar("inside_lowering", default=False)


class NoRoute(NotImplementedError):
    """A valid call that no Circle model on onert can answer."""


class OnertError(RuntimeError):
    """The runtime returned an error status at this stage, and wrote this reason."""

    def __init__(self, stage: str, reason: str) -> None:
        super().__init__(reason)
        self.stage = stage


class Invalid(Exception):
    """The caller's mistake."""


class InvalidValue(Invalid, ValueError):
    pass


class InvalidType(Invalid, TypeError):
    pass


class InvalidIndex(Invalid, IndexError):
    pass


class InvalidAttribute(Invalid, AttributeError):
    pass


class InvalidBuffer(Invalid, BufferError):
    pass


def guarded(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """`function`, with every exception that it does not mean turned into a `HarnessBug`."""

    @functools.wraps(function)
    def checked(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        called_by_us = _inside_lowering.get()
        token = _inside_lowering.set(True)
        try:
            return function(*args, **kwargs)
        except NoRoute:
            raise
        except Exception as error:
            # Arguments that do not fit the signature fail before the function has a frame.
            unbound = error.__traceback__ is not None and error.__traceback__.tb_next is None
            if not called_by_us and (unbound or isinstance(error, Invalid)):
                raise
            raise HarnessBug(f"tracing {function.__name__} for onert: {error!r}") from error
        finally:
            _inside_lowering.reset(token)

    return checked

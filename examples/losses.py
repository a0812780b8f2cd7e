"""Functions of a classifier, in plain Array API code."""

from typing import Any


def logistic_loss(z: Any) -> Any:
    """Sound as written, but ndonnx computes ``logaddexp`` in a way that overflows at z = -100."""
    xp = z.__array_namespace__()
    return xp.logaddexp(xp.zeros_like(z), -z)


def naive_logistic_loss(z: Any) -> Any:
    """It overflows on every backend, so that is an advisory and no backend's fault."""
    xp = z.__array_namespace__()
    odds = xp.exp(-z)
    return xp.log(1 + odds)


def softmax(z: Any) -> Any:
    xp = z.__array_namespace__()
    powers = xp.exp(z - xp.max(z, axis=-1, keepdims=True))
    return powers / xp.sum(powers, axis=-1, keepdims=True)

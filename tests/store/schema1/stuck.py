"""NumPy, but for a function that never returns."""

import time

import numpy as np


def __getattr__(name):
    return getattr(np, name)


def negative(x):
    time.sleep(3600)

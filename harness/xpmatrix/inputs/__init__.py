"""Inputs: structure that Hypothesis draws, and values that NumPy fills in from a seed."""

from .draw import MAX_RANK, Draw
from .fill import Fill, extreme_values, inwards, seed_of, special_values
from .lanes import Axis, Lanes, out_of_range
from .values import MOVED, Maker, Values, holding, shuffled

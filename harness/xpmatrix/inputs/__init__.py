"""Inputs: structure that Hypothesis draws, and values that NumPy fills in from a seed."""

"""Private. Structure from Hypothesis, values from NumPy."""

"""Comparing results with a baseline or with each other, and merging them."""

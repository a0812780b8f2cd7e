"""Planted faults and lawful variants of NumPy. Nothing here reads the suites' own cases."""

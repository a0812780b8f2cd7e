"""Faults whose party is known, because they were planted there: for the benchmark of blame."""

"""Private. Runs one cell: makes its cases, judges the outcomes, and shrinks what failed."""

"""A whole run on top of pytest: its options, items, journal and progress."""

"""Private. A whole run on top of pytest: its items, its journal and its progress."""

"""Private. Reading and writing the files that people keep."""

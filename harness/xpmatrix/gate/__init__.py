"""Private. Comparing and joining results; reads results and nothing else."""

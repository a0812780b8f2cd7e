"""Private. Tables and pages, made from results and nothing else."""

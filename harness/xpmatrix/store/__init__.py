"""Reading, checking and writing results, baselines and settings."""

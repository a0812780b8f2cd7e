"""What xpmatrix checks: op records, and the pytest modules that run them. All private."""

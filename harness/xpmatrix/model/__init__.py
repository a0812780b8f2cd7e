"""Plain data that every part shares. It imports nothing else of xpmatrix."""

"""Private. Plain data shared by every part; imports nothing else of xpmatrix."""

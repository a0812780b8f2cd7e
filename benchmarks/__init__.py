"""Measurements of xpmatrix. Run each from the checkout, as ``./toxw -e bench -- NAME``."""

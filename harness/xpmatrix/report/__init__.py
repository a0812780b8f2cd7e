"""Tables and pages, made from results and nothing else."""

from xpmatrix.report.formats import render

__all__ = ["render"]

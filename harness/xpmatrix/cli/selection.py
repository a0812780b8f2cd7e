"""The options that pick cells."""

import argparse

from xpmatrix.backends.built_in import BUILT_IN


def add_selection(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("selection", "each repeatable, or a comma list; globs work")
    examples = {
        "backend": f"{', '.join(BUILT_IN)}, an entry point or a module",
        "suite": "math, linalg, fft, units, dtypes, quantization, programs or user",
        "op": "such as add, __add__ or 'linalg.*'",
        "dtype": "such as float32 or 'int*'",
    }
    for part, example in examples.items():
        group.add_argument(f"--{part}", action="append", default=[], metavar="NAME", help=example)


def add_scope(parser: argparse.ArgumentParser) -> None:
    scope = (
        "`everyday` leaves out the findings on edge input; with `all`, tables do not lead with it"
    )
    parser.add_argument("--scope", metavar="all|everyday", help=scope)
    ignore = "leave out the findings of this check, such as empty; repeatable, and globs work"
    parser.add_argument("--ignore-check", action="append", default=[], metavar="NAME", help=ignore)


def add_verdict(parser: argparse.ArgumentParser) -> None:
    text = "only this verdict, or `red` for any fault; repeatable, or a comma list"
    parser.add_argument("--verdict", action="append", default=[], metavar="NAME", help=text)


def add_skip(parser: argparse.ArgumentParser) -> None:
    text = "leave out its cells, and pair it with no other dtype; repeatable"
    parser.add_argument("--skip-dtype", action="append", default=[], metavar="NAME", help=text)

"""xpmatrix merge"""

import argparse
from pathlib import Path

from xpmatrix.cli.console import complain, say
from xpmatrix.cli.status import DONE, UNSOUND, is_sound, warn_if_unsound
from xpmatrix.gate.merge import merge
from xpmatrix.store.results import read_results, write_results


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, nargs="+", metavar="RESULTS")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE")


def execute(args: argparse.Namespace) -> int:
    merged, gaps = merge({str(path): read_results(path) for path in args.results})
    write_results(args.output, merged)
    say([f"wrote {args.output}: {len(merged.cells)} cells"])
    for gap in gaps:
        complain(gap)
    warn_if_unsound(merged)
    return DONE if is_sound(merged) else UNSOUND

"""Where the CPU time of a run goes, from py-spy's samples of all its processes.

Other arguments, such as ``--backend``, ``--profile`` or ``--shard``, go to ``xpmatrix run``.
"""

import argparse
import collections
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import print_header, print_row
from xpmatrix.store.results import read_results

STAGES = {
    "importing": r"<frozen importlib|constants_ast\.py",
    "the backend's frontend traces a call": r"evaluate \(\S*backends/evaluation|ndonnx/_funcs\.py",
    "it builds the model": r"build_model \(",
    "the runtime loads the model": r"\bload \(\S*backends/models\.py",
    "it runs the model": r"execute \(\S*backends/(models|base)\.py",
    "pickling calls and answers": r"worker/wire\.py",
    "shrinking and blame": r"engine/findings\.py|backends/experiments\.py",
    "making cases and their references": r"engine/cases\.py",
    "judging": r"engine/(judge|steps|case_log|accuracy|tally)\.py",
    "the rest": "",
}
"""A sample belongs to the first whose frames its stack holds."""
_AT_THE_SOCKET = re.compile(r"(send_frames|_fill) \(\S*worker/wire\.py:\d+\)$")
"""A process that has just woken the other often waits here for a core, and seems to run."""


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, allow_abbrev=False).parse_known_args()[1]
    counts = collections.Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        samples = Path(scratch, "samples.txt")
        spy = ["py-spy", "record", "--subprocesses", "--nonblocking", "--rate=40", "--format=raw"]
        run = [sys.executable, "-m", "xpmatrix", "run", "--jobs=1", "--out", scratch, *options]
        subprocess.run([*spy, "--output", samples, "--", *run], stdout=subprocess.PIPE, check=False)
        # py-spy does not pass the run's status on.
        if not read_results(Path(scratch)).run.complete:
            raise SystemExit("the run did not finish")
        lines = samples.read_text(errors="replace")
    for stack, count in re.findall(r"^(.*\)) (\d+)$", lines, re.MULTILINE):
        if _AT_THE_SOCKET.search(stack):
            continue
        stage = next(name for name, frames in STAGES.items() if re.search(frames, stack))
        counts[stage] += int(count)
    print_header("stage", "share")
    for name in STAGES:
        print_row(name, f"{counts[name] / counts.total():.0%}")


if __name__ == "__main__":
    main()

"""What a run prints when it ends."""

import collections

from xpmatrix.model.results import Results


def print_summary(results: Results) -> None:
    for cell in results.cells:
        for finding in cell.findings:
            print(f"{cell.address} {finding.check} {finding.verdict}: {finding.message}")
            if finding.verdict.red:
                print(f"    {finding.example.text} {finding.example.variant} {finding.cause}")
    for (backend, verdict), count in sorted(
        collections.Counter((cell.backend, cell.verdict) for cell in results.cells).items()
    ):
        print(f"{backend} {verdict}: {count}")

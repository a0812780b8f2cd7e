"""How the set-up of a run differs from that of a baseline, or of another run."""

from collections.abc import Iterable
from pathlib import Path

from xpmatrix.errors import UsageError
from xpmatrix.model.baseline import Baseline
from xpmatrix.model.results import Results, Run


def require_backend(baseline: Baseline, backends: Iterable[str]) -> None:
    """Another backend's baseline would gate nothing."""
    known, run = sorted(baseline.backends), sorted(set(backends))
    if run and not {name.casefold() for name in known} & {name.casefold() for name in run}:
        raise UsageError(
            f"the baseline is of {', '.join(known) or 'no backend'}, and shares no cell with a run "
            f"of {', '.join(run)}; use another baseline, or add these cells with gate --update"
        )


def require_profile(path: Path, baseline: Baseline, profile: str) -> None:
    """Profiles differ in their cases, so their findings cannot be compared."""
    if baseline.profile != profile:
        raise UsageError(
            f"{path} is a baseline of the profile {baseline.profile!r}, not {profile!r}; "
            "run with that profile, or use another baseline"
        )


def version_changes(before: dict[str, dict[str, str]], results: Results) -> list[str]:
    changes = []
    for backend, now in results.run.versions.items():
        then = {name.casefold(): version for name, version in before.get(backend, {}).items()}
        for name, version in now.items():
            if then.get(name.casefold(), version) != version:
                changes.append(f"{backend}: {name} is {version}, was {then[name.casefold()]}")
    return changes


def option_changes(before: Baseline | Run, results: Results) -> list[str]:
    changes = []
    for backend in sorted(before.versions.keys() & results.run.versions.keys()):
        was, now = before.options.get(backend, {}), results.run.options.get(backend, {})
        changes += [
            f"{backend}: {key} is {now.get(key, 'unset')}, was {was.get(key, 'unset')}"
            for key in sorted(was.keys() | now.keys())
            if was.get(key) != now.get(key)
        ]
    return changes

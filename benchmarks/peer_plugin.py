"""Loaded into array-api-tests: keeps the tests of some ops, and counts what they draw and spend."""

import json
import os
import time
from pathlib import Path
from typing import Any

import pytest
from hypothesis import Phase, settings
from hypothesis.extra.array_api import ArrayStrategy

from xpmatrix.upstream.names import subject_of

REQUEST = json.loads(os.environ["XPM_PEER_REQUEST"])
_tally: dict[str, Any] = {"values": 0, "cpu": 0.0, "failed": [], "tests": 0}

# Without shrinking, a failing test costs the peer no more than a passing one.
settings.register_profile("unshrunk", phases=[Phase.explicit, Phase.generate], database=None)
settings.load_profile("unshrunk")


def pytest_configure() -> None:
    draw = ArrayStrategy.do_draw

    def counted(self: Any, data: Any) -> Any:
        _tally["values"] += self.array_size
        return draw(self, data)  # type: ignore[no-untyped-call]

    ArrayStrategy.do_draw = counted  # type: ignore[method-assign]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    known = set(REQUEST["known"])
    items[:] = [item for item in items if subject_of(item.nodeid, known)[0] in REQUEST["ops"]]
    _tally.update(tests=len(items), cpu=time.process_time())


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.failed:
        _tally["failed"].append(report.nodeid)


def pytest_sessionfinish() -> None:
    _tally["cpu"] = time.process_time() - _tally["cpu"]
    Path(REQUEST["answer"]).write_text(json.dumps(_tally))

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
tally: dict[str, Any] = {"values": 0, "cpu": 0.0, "verdicts": {}}
failed: list[str] = []
_KNOWN = set(REQUEST["known"])

# Without shrinking, a failing test costs the peer no more than a passing one.
settings.register_profile("unshrunk", phases=[Phase.explicit, Phase.generate], database=None)
settings.load_profile("unshrunk")


def op_of(item: pytest.Item) -> str:
    return subject_of(item.nodeid, _KNOWN)[0]


def pytest_configure() -> None:
    draw = ArrayStrategy.do_draw

    def counted(self: Any, data: Any) -> Any:
        tally["values"] += self.array_size
        return draw(self, data)  # type: ignore[no-untyped-call]

    ArrayStrategy.do_draw = counted  # type: ignore[method-assign]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [item for item in items if op_of(item) in REQUEST["ops"]]
    tally["cpu"] = time.process_time()


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.failed:
        failed.append(report.nodeid)


def pytest_sessionfinish() -> None:
    tally["cpu"] = time.process_time() - tally["cpu"]
    Path(REQUEST["answer"]).write_text(json.dumps(tally))

import pytest

from made_results import cell, finding, results
from xpmatrix.store.results import read_results, write_results


@pytest.fixture
def merge(project):
    def merge(*parts):
        for index, part in enumerate(parts):
            write_results(project.root / f"{index}.json", part)
        names = [f"{index}.json" for index in range(len(parts))]
        return project.xpmatrix("merge", *names, "--output", "all.json")

    return merge


def shard(index, op, **run):
    return results(cell(op=op), shards=[index], shard_count=3, **run)


def test_a_missing_shard_leaves_the_run_incomplete_until_it_comes(merge, project):
    finished = merge(shard(1, "cos"), shard(3, "tan"))
    assert (finished.status, "shard 2/3 is missing" in finished.err) == (3, True)
    so_far = read_results(project.root / "all.json")
    assert not so_far.run.complete
    assert merge(so_far, shard(2, "sin")).status == 0
    whole = read_results(project.root / "all.json")
    assert (whole.run.complete, [c.op for c in whole.cells]) == (True, ["cos", "sin", "tan"])


def test_the_version_of_hypothesis_is_kept_and_must_agree(merge, project):
    parts = [results(cell(op=op), hypothesis=v) for op, v in (("a", ""), ("b", "6"), ("c", "7"))]
    assert merge(*parts[:2]).status == 0
    assert read_results(project.root / "all.json").run.hypothesis == "6"
    finished = merge(*parts)
    assert (finished.status, "version of Hypothesis" in finished.err) == (2, True)


def test_a_shard_that_was_cut_short_stays_so(merge):
    assert merge(shard(1, "cos"), shard(2, "sin", complete=False), shard(3, "tan")).status == 3


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (results(cell(op="sin"), seed=1), "seed"),
        (results(cell(op="sin"), profile="default"), "profile"),
        (results(cell(op="sin"), version="2.1"), "version of lib"),
        (results(cell(finding())), "math/cos/float64/lib"),
    ],
)
def test_conflicts_are_refused(merge, project, other, cause):
    finished = merge(results(cell()), other)
    assert (finished.status, cause in finished.err) == (2, True)
    assert not (project.root / "all.json").exists()

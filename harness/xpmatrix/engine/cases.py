"""The fixed, random and replayed cases of a cell. Backends that run in turn share the first two."""

import functools
import itertools
from collections.abc import Iterator

from xpmatrix.inputs import Fill, seed_of
from xpmatrix.inputs.search import Search
from xpmatrix.model import Origin, codec
from xpmatrix.model.baseline import Entry
from xpmatrix.ops import Case, Op

_BATCH = 24


@functools.lru_cache(maxsize=1)
def _stream(op: Op, dtype: str, depth: int) -> Iterator[Case]:
    """Never advanced itself, so it keeps each case that a copy of it has asked for."""
    fill = Fill(dtype, seed_of("sweep", op.name, dtype), depth)
    return itertools.tee(op.fixed_cases(fill), 1)[0]


def fixed_cases(op: Op, dtype: str, depth: int) -> Iterator[Case]:
    """In order of cost. Each is made when the first backend asks for it."""
    try:
        yield from itertools.tee(_stream(op, dtype, depth))[1]
    except Exception:
        # The broken stream would look like a short one to the next backend.
        _stream.cache_clear()
        raise


@functools.lru_cache(maxsize=2)
def _batch(op: Op, dtype: str, seed: int, depth: int, count: int) -> list[Case]:
    search = Search(op.random_case, dtype, seed, depth, count)
    cases = search.generate()
    for number, case in cases.items():
        case.origin, case.shrink = Origin.RANDOM, functools.partial(search.shrink, number)
    # Unlike draws may make one case, which must not count twice.
    return list({case.identity: case for case in cases.values()}.values())


def random_cases(op: Op, dtype: str, depth: int, seed: int, count: int) -> Iterator[Case]:
    """In batches, so that memory stays flat however many are asked for."""
    for start in range(0, count if op.draw or op.arguments else 0, _BATCH):
        own_seed = seed_of(seed, op.name, dtype, start)
        yield from _batch(op, dtype, own_seed, depth, min(_BATCH, count - start))


def replayed_cases(op: Op, entries: list[Entry]) -> Iterator[tuple[Case, str]]:
    """Stored counterexamples with their variants. A file may name this op's calls alone."""
    for entry in entries:
        try:
            call, check = codec.decode(entry.call), entry.check
        except ValueError:
            continue
        # For an input that is valid no longer, the gate lists the entry as stale. A check that
        # follows from the call is left unnamed, so that shrinking can lead out of it.
        names = ("", check) if op.admits(call) else ()
        named = (op.valid_case(Case(call, name, origin=Origin.REPLAYED)) for name in names)
        if case := next((each for each in named if each and each.check == check), None):
            yield case, entry.variant

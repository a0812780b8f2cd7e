"""The fixed, random and replayed cases of a cell. Backends that run in turn share the first two."""

import base64
import functools
import hashlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from xpmatrix.inputs import Fill, seed_of
from xpmatrix.inputs.fill import THOROUGH
from xpmatrix.inputs.search import Search
from xpmatrix.model import Origin, arrays_in, codec
from xpmatrix.model.baseline import Entry
from xpmatrix.model.cases import ID_LENGTH, LARGE_MARK, RANDOM_MARK
from xpmatrix.model.cyclic import recipe_of
from xpmatrix.ops import Case, Op

_BATCH = 24


def sweep_fill(op: Op, dtype: str, depth: int) -> Fill:
    return Fill(dtype, seed_of("sweep", op.name, dtype), depth)


@functools.lru_cache(maxsize=1)
def _stream(op: Op, dtype: str, depth: int) -> Iterator[Case]:
    """Never advanced itself, so it keeps each case that a copy of it has asked for."""
    return itertools.tee(_with_ids(op.fixed_cases(sweep_fill(op, dtype, depth))), 1)[0]


@functools.lru_cache(maxsize=1)
def _large_stream(op: Op, dtype: str, depth: int) -> Iterator[Case]:
    return itertools.tee(_with_ids(op.large_cases(Fill(dtype, 0, depth)), LARGE_MARK), 1)[0]


def _with_ids(cases: Iterable[Case], mark: str = "") -> Iterator[Case]:
    """An id follows from its case alone, so it outlasts a release that adds others."""
    taken: set[str] = set()
    for case in cases:
        digests = (hashlib.blake2b(b"%b%d" % (case.digest, n)).digest() for n in itertools.count())
        texts = (mark + base64.urlsafe_b64encode(digest).decode() for digest in digests)
        ids = (text[:ID_LENGTH] for text in texts)
        case.id = next(each for each in ids if each not in taken)
        taken.add(case.id)
        yield case


def fixed_cases(op: Op, dtype: str, depth: int) -> Iterator[Case]:
    """In order of cost. Each is made when the first backend asks for it."""
    return _shared(_stream, op, dtype, depth)


def large_cases(op: Op, dtype: str, depth: int) -> Iterator[Case]:
    """Fixed too, but made only for a cell that has answered others."""
    # Past 2**24, the cases of one cell would not fit in memory together.
    if depth == THOROUGH:
        return _with_ids(op.large_cases(Fill(dtype, 0, depth)), LARGE_MARK)
    return _shared(_large_stream, op, dtype, depth)


def _shared(stream: Any, op: Op, dtype: str, depth: int) -> Iterator[Case]:
    try:
        yield from itertools.tee(stream(op, dtype, depth))[1]
    except Exception:
        # The broken stream would look like a short one to the next backend.
        stream.cache_clear()
        raise


@functools.lru_cache(maxsize=2)
def _batch(op: Op, dtype: str, seed: int, depth: int, start: int, count: int) -> list[Case]:
    search = Search(op.random_case, dtype, seed_of(seed, op.name, dtype, start), depth, count)
    cases = search.generate()
    for number, case in cases.items():
        case.origin, case.shrink = Origin.RANDOM, functools.partial(search.shrink, number)
    # Unlike draws may make one case, which must not count twice.
    distinct = list({case.identity: case for case in cases.values()}.values())
    for number, case in enumerate(distinct, start):
        case.id = f"{RANDOM_MARK}{number}"
    return distinct


def random_cases(op: Op, dtype: str, depth: int, seed: int, count: int) -> Iterator[Case]:
    """In batches, so that memory stays flat however many are asked for."""
    for start in range(0, count if op.draw or op.arguments else 0, _BATCH):
        yield from _batch(op, dtype, seed, depth, start, min(_BATCH, count - start))


def replayed_cases(op: Op, entries: list[Entry]) -> Iterator[tuple[Case, str]]:
    """Stored counterexamples with their variants. A file may name this op's calls alone."""
    for entry in entries:
        try:
            call, check = codec.decode(entry.call), entry.check
        except ValueError:
            continue
        if any(map(recipe_of, arrays_in(call))):
            continue
        # For an input that is valid no longer, the gate lists the entry as stale. A check that
        # follows from the call is left unnamed, so that shrinking can lead out of it.
        names = ("", check) if op.admits(call) else ()
        named = (op.valid_case(Case(call, name, origin=Origin.REPLAYED)) for name in names)
        if case := next((each for each in named if each and each.check == check), None):
            yield case, entry.variant

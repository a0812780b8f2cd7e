"""A sequence of arrays as an argument."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

from xpmatrix.model import Shape
from xpmatrix.ops.argument import Chooser, Features, Given
from xpmatrix.ops.kinds import Data, blank, partner_dtypes
from .rules import replaced


@dataclass(frozen=True, eq=False)
class Pieces(Data):
    """Its shape is that of the first array. The last one may have another dtype."""

    name: str = "arrays"
    _: KW_ONLY
    fitting: Callable[[Chooser, Given, Shape], tuple[Shape, Shape]] | None = None
    """The shapes of the first array and of the others, where those may differ."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        counts = {"two": [2], "one": [1], "more": [3, 9]}
        count = chooser.choose("count", counts, lambda draw: draw.integer(1, 5))
        sequences: Features[Any] = {"list": [list] * (self.passed != "spread"), "tuple": [tuple]}
        return chooser.choose("sequence", sequences)([super().choose(chooser, given)] * count)

    def fill(self, chooser: Chooser, given: Given) -> Any:
        first, *others = blanks = given[self.name]
        dtype, shapes = chooser.dtype, (first.shape, first.shape)
        if others:
            dtypes = {**partner_dtypes(dtype, chooser.dtypes), "same array": [""]}
            dtype = chooser.choose("last", dtypes)
            shapes = self.fitting(chooser, given, first.shape) if self.fitting and dtype else shapes
        pieces = [blank(shapes[bool(place)], chooser.dtype) for place in range(len(blanks))]
        pieces[-1] = blank(pieces[-1].shape, dtype or chooser.dtype)
        filled = [Data.fill(self, chooser, {self.name: piece}) for piece in pieces]
        return type(blanks)(filled if dtype else [*filled[:-1], filled[0]])

    def check(self, given: Given) -> str:
        pieces = given[self.name]
        if len({piece.dtype for piece in pieces}) > 1:
            return "promotion"
        differ = self.passed == "spread" and len({piece.shape for piece in pieces}) > 1
        return "broadcast" if differ else ""

    def simpler(self, given: Given) -> Iterator[Given]:
        pieces = given[self.name]
        for position in range(1, len(pieces)):
            yield given | {self.name: list(replaced(pieces, position))}

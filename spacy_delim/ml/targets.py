"""A batch of gold trees in a model's own numbers."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy
from numpy import ndarray

from ..errors import DelimError
from ..transitions import get_system
from .flat import Column, FlatTrees
from .inventory import Inventory
from .outputs import Shapes


class Gold(NamedTuple):
    trees: FlatTrees
    shapes: Shapes
    guide_sizes: ndarray  # (sentences,)
    guides: ndarray  # the phrases for a dynamic oracle, and else a column of move numbers
    is_taught: ndarray  # (sentences,) whether a teacher has read it
    teacher: Any = None  # its file, or its top layer
    levels: ndarray | None = None  # (words, width) its vectors, which count where it has read
    scales: ndarray | None = None  # (words, 1)
    corrects: bool = False  # the teacher counts only for moves, and only where it is right
    # From the name of an output, the teacher's probabilities and the student's logits, to targets.
    widen: Callable[[str, Any, Any], Any] = lambda output, wanted, logits: wanted

    @classmethod
    def of(cls, trees: FlatTrees, inventory: Inventory) -> "Gold":
        _numbered(trees, trees.tags, inventory.tags | {None: 0}, trees.lengths)  # type: ignore[operator]
        labels = _numbered(trees, trees.labels, inventory.labels, trees.n_phrases)
        phrases = numpy.column_stack([labels, trees.extents])
        shapes = Shapes(phrases, numpy.append(0, trees.n_phrases.cumsum()), trees.starts[0])
        has_oracle = get_system(inventory.system).machine.optimal
        guides = (trees.n_phrases, phrases) if has_oracle else _derivations(trees, inventory)
        return cls(trees, shapes, *guides, numpy.zeros(len(trees.lengths), bool))

    def taught_by(
        self, teacher: Any, is_taught: ndarray, levels: ndarray, scales: ndarray
    ) -> "Gold":
        """With a teacher's vectors for the words of some of the sentences."""
        if not is_taught.all():
            rows = numpy.maximum(is_taught.repeat(self.trees.lengths).cumsum() - 1, 0)
            levels, scales = levels[rows], scales[rows]
        return self._replace(teacher=teacher, is_taught=is_taught, levels=levels, scales=scales)

    @property
    def max_unary(self) -> int:
        """The longest chain of phrases over one span."""
        is_new = numpy.append(numpy.diff(self.trees.extents, axis=0, prepend=-1).any(axis=1), True)
        is_new[self.shapes.bounds] = True
        return int(numpy.diff(numpy.flatnonzero(is_new)).max(initial=1))


def _numbered(trees: FlatTrees, column: Column, numbers: dict, sizes: ndarray) -> ndarray:
    if (numbered := column.numbered(numbers)).min(initial=0) < 0:
        [(words, _)] = trees.take(sizes.cumsum().searchsorted([numbered.argmin()], "right"))
        raise DelimError(
            f"the gold tree of {' '.join(words)[:60]!r} has the unknown label "
            f"{column.names[column.ids[numbered.argmin()]]!r}. Initialize the component with "
            "examples that show every label; under max_epochs = -1, spaCy shows it the first 100 "
            "only."
        )
    return numbered


def _derivations(trees: FlatTrees, inventory: Inventory) -> tuple[ndarray, ndarray]:
    system = get_system(inventory.system)
    each = [system.gold_moves(parse.to_tree(words)) for words, parse in trees]
    numbers = [inventory.moves.get(move, -1) for moves in each for move in moves]
    if -1 in numbers:
        warnings.warn(
            "Some gold trees need a move that initialize did not see, such as a new arity. "
            "Each is learned up to that move.",
            stacklevel=1,
        )
    return numpy.array(list(map(len, each))), numpy.array(numbers, "int32")[:, None].copy()

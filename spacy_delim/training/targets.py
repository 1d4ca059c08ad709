"""Gold trees in a model's own numbers."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
from spacy.training import Example

from ..errors import DelimError
from ..ml.inventory import Inventory
from ..ml.sentences import Sentence
from ..pipeline.alignment import Target, training_targets, unannotated_functions
from ..transitions import get_system
from ..trees.tree import Tree, assemble
from .teacher import TEACHER

UNKNOWN_TAG = -1
UNANNOTATED = -1.0


class Gold(NamedTuple):
    """One sentence's tree, over the predicted Doc's words."""

    sentence: Sentence
    tags: list[int]
    phrases: numpy.ndarray  # (phrases, 3) label, start, end
    functions: numpy.ndarray  # (phrases, function tags) 1, 0 or UNANNOTATED
    guide: numpy.ndarray  # the phrases for a dynamic oracle, and else a column of move numbers
    teacher: str = ""  # its file, if a teacher has read the sentence
    vectors: Any = None  # that teacher's


def gold_trees(inventory: Inventory, examples: Sequence[Example]) -> list[Gold]:
    gold = []
    for example in examples:
        unannotated = unannotated_functions(example.reference, inventory.functions)
        trees = [_encode(inventory, target, unannotated) for target in training_targets(example)]
        if teacher := example.reference.user_data.get(TEACHER):
            [tree] = trees
            trees = [tree._replace(teacher=teacher, vectors=example.reference.tensor)]
        gold += trees
    return gold


def _encode(inventory: Inventory, target: Target, unannotated: set[str]) -> Gold:
    try:
        tags = [UNKNOWN_TAG if tag is None else inventory.tags[tag] for tag in target.tags]
        rows = [(inventory.labels[label], a, b) for label, a, b in target.brackets]
    except KeyError as error:
        raise DelimError(
            f"the gold tree of {' '.join(target.sentence.words)[:60]!r} has the unknown label "
            f"{error}. Initialize the component with examples that show every label; "
            "under max_epochs = -1, spaCy shows it the first 100 only."
        ) from None
    inventory.note_chains(target.brackets)
    phrases = numpy.array(rows, "int32").reshape(-1, 3)
    functions = numpy.zeros((len(phrases), len(inventory.functions)), "float32")
    functions[:, [inventory.functions[function] for function in unannotated]] = UNANNOTATED
    for phrase, own in enumerate(target.functions):
        for function in filter(inventory.functions.__contains__, own):
            functions[phrase, inventory.functions[function]] = 1
    has_oracle = get_system(inventory.system).machine.optimal
    guide = phrases if has_oracle else _derivation(inventory, target)
    return Gold(target.sentence, tags, phrases, functions, guide)


def _derivation(inventory: Inventory, target: Target) -> numpy.ndarray:
    words = [Tree(tag or "", word=word) for tag, word in zip(target.tags, target.sentence.words)]
    moves = get_system(inventory.system).gold_moves(assemble(words, target.brackets))
    numbers = [inventory.moves.get(move, -1) for move in moves]
    if -1 in numbers:
        warnings.warn(
            "Some gold trees need a move that initialize did not see, such as a new arity. "
            "Each is learned up to that move.",
            stacklevel=1,
        )
    return numpy.array(numbers, "int32")[:, None].copy()

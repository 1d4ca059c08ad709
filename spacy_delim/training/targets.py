"""Gold trees in a model's own numbers."""

import warnings
from collections.abc import Sequence, Sized
from typing import NamedTuple

import numpy
import torch
from numpy import ndarray
from spacy.training import Example

from ..errors import DelimError
from ..ml.inventory import Inventory, longest_chain
from ..ml.sentences import Sentence
from ..pipeline.alignment import Target, training_targets, unannotated_functions
from ..transitions import get_system
from ..trees.tree import Tree, assemble
from .teacher import TEACHER

UNKNOWN_TAG = -1
UNANNOTATED = -1.0


class Gold(NamedTuple):
    """The trees of a batch, over the predicted Docs' words. Sentences lie end to end."""

    lengths: ndarray  # (sentences,) in words
    tags: ndarray  # (words,)
    n_phrases: ndarray  # (sentences,)
    phrases: ndarray  # (phrases, 3) label, start, end
    functions: ndarray  # (phrases, function tags) 1, 0 or UNANNOTATED
    guide_sizes: ndarray  # (sentences,)
    guides: ndarray  # the phrases for a dynamic oracle, and else a column of move numbers
    max_unary: int
    teacher: str | None  # its file, if a teacher has read any of the sentences
    is_taught: ndarray  # (sentences,)
    # That teacher's, or zeros. A tensor passes from a worker process without a copy.
    vectors: torch.Tensor | None


def gold_trees(
    inventory: Inventory, examples: Sequence[Example]
) -> tuple[list[Sentence], Gold | None]:
    pairs = [(e.reference, target) for e in examples for target in training_targets(e)]
    if not pairs:
        return [], None
    references, targets = zip(*pairs)
    tags, phrases = zip(*(_encode(inventory, target) for target in targets))
    functions = [
        _functions(inventory, target, unannotated_functions(reference, inventory.functions))
        for reference, target in pairs
    ]
    has_oracle = get_system(inventory.system).machine.optimal
    guides = phrases if has_oracle else [_derivation(inventory, target) for target in targets]
    teachers = [reference.user_data.get(TEACHER) for reference in references]
    lengths = _sizes(tags)
    teacher, vectors = next(filter(None, teachers), None), None
    is_taught = numpy.array([own is not None and own == teacher for own in teachers])
    if teacher:
        taught = numpy.vstack([doc.tensor for doc, own in zip(references, is_taught) if own])
        vectors = torch.zeros(int(lengths.sum()), taught.shape[1])
        vectors.numpy()[is_taught.repeat(lengths)] = taught
    return [target.sentence for target in targets], Gold(
        lengths,
        numpy.array([tag for own in tags for tag in own], "int64"),
        _sizes(phrases),
        numpy.vstack(phrases),
        numpy.vstack(functions),
        _sizes(guides),
        numpy.vstack(guides),
        max(longest_chain(target.brackets) for target in targets),
        teacher,
        is_taught,
        vectors,
    )


def _sizes(parts: Sequence[Sized]) -> ndarray:
    return numpy.array(list(map(len, parts)), "int32")


def _encode(inventory: Inventory, target: Target) -> tuple[list[int], ndarray]:
    try:
        tags = [UNKNOWN_TAG if tag is None else inventory.tags[tag] for tag in target.tags]
        rows = [(inventory.labels[label], a, b) for label, a, b in target.brackets]
    except KeyError as error:
        raise DelimError(
            f"the gold tree of {' '.join(target.sentence.words)[:60]!r} has the unknown label "
            f"{error}. Initialize the component with examples that show every label; "
            "under max_epochs = -1, spaCy shows it the first 100 only."
        ) from None
    return tags, numpy.array(rows, "int32").reshape(-1, 3)


def _functions(inventory: Inventory, target: Target, unannotated: set[str]) -> ndarray:
    functions = numpy.zeros((len(target.brackets), len(inventory.functions)), "float32")
    functions[:, [inventory.functions[function] for function in unannotated]] = UNANNOTATED
    for phrase, own in enumerate(target.functions):
        for function in filter(inventory.functions.__contains__, own):
            functions[phrase, inventory.functions[function]] = 1
    return functions


def _derivation(inventory: Inventory, target: Target) -> ndarray:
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

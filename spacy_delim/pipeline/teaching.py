"""Turning Examples into a training batch."""

import warnings
from collections.abc import Sequence

import numpy
from spacy.training import Example

from ..errors import DelimError
from ..ml.inventory import Inventory
from ..ml.loss import UNANNOTATED, UNKNOWN_TAG, Gold
from ..ml.parser_model import Batch
from ..transitions import get_system
from ..transitions.rollout import roll_out
from ..transitions.system import System
from ..trees.tree import Tree, assemble
from .alignment import Target, training_targets, unannotated_functions


def prepare_batch(
    inventory: Inventory, examples: Sequence[Example], explore: float
) -> tuple[Batch, list[Gold]]:
    system, moves = get_system(inventory.system), inventory.move_table()
    targets, gold = [], []
    for example in examples:
        unannotated = unannotated_functions(example.reference, inventory.functions)
        for target in training_targets(example):
            targets.append(target)
            gold.append(_encode(inventory, target, unannotated))
    lengths = numpy.array([len(sentence.tags) for sentence in gold], "int32")
    if system.machine.optimal:
        guides = [sentence.phrases for sentence in gold]
    else:
        guides = [_derivation(inventory, system, target) for target in targets]
    batch = Batch(
        [example.predicted for example in examples],
        [target.sentence for target in targets],
        lambda weights: roll_out(system.machine, weights, moves, lengths, guides, explore),
        [sentence.phrases for sentence in gold],
    )
    return batch, gold


def _encode(inventory: Inventory, target: Target, unannotated: set[str]) -> Gold:
    functions = numpy.zeros((len(target.brackets), len(inventory.functions)), "float32")
    functions[:, [inventory.functions[function] for function in unannotated]] = UNANNOTATED
    for row, own in zip(functions, target.functions):
        for function in own:
            if function in inventory.functions:
                row[inventory.functions[function]] = 1
    try:
        tags = [UNKNOWN_TAG if tag is None else inventory.tags[tag] for tag in target.tags]
        phrases = [(inventory.labels[label], a, b) for label, a, b in target.brackets]
    except KeyError as error:
        raise DelimError(
            f"the gold tree of {' '.join(target.sentence.words)[:60]!r} has the unknown label "
            f"{error}. Initialize the component with examples that show every label; "
            "under max_epochs = -1, spaCy shows it the first 100 only."
        ) from None
    inventory.note_chains(target.brackets)
    return Gold(tags, numpy.array(phrases, "int32").reshape(-1, 3), functions)


def _derivation(inventory: Inventory, system: System, target: Target) -> numpy.ndarray:
    words = [Tree(tag or "", word=word) for tag, word in zip(target.tags, target.sentence.words)]
    moves = system.gold_moves(assemble(words, target.brackets))
    numbers = [inventory.moves.get(move, -1) for move in moves]
    if -1 in numbers:
        warnings.warn(
            "Some gold trees need a move that initialize did not see, such as a new arity. "
            "Each is learned up to that move.",
            stacklevel=1,
        )
    return numpy.array(numbers, "int32")[:, None].copy()

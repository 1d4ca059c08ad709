"""The training objective: tags, moves, function tags and, as an aid, which spans are phrases.

All flows one way: word vectors, the states that the present weights lead to, logits, the loss.
"""

from collections.abc import Sequence
from typing import Any

import numpy
import torch
import torch.nn.functional as F
from thinc.api import Model

from ..ml.inventory import Inventory
from ..ml.parser import Gradients, move_weights
from ..transitions import get_system
from ..transitions.rollout import roll_out
from ..transitions.state import END, START
from .layers.parser import score_functions, score_moves, score_spans, score_tags
from .layers.tape import Tape, reduced_precision
from .targets import UNANNOTATED, UNKNOWN_TAG, Gold


def loss_and_gradients(
    model: Model,
    inventory: Inventory,
    vectors: Any,
    gold: Sequence[Gold],
    *,
    explore: float,
    span_weight: float,
) -> tuple[float, Gradients]:
    """The loss for each word, from the (words, width) vectors of the gold trees' sentences."""
    tape, lengths = Tape(model, True), numpy.array([len(tree.tags) for tree in gold], "int32")
    x = tape.drop(tape.input(vectors))
    with reduced_precision(model):
        projected = F.linear(x, tape["slots"]).float()
    lesson = roll_out(
        get_system(inventory.system).machine,
        move_weights(model, tape.array(projected)),
        inventory.move_table(),
        lengths,
        [tree.guide for tree in gold],
        explore,
    )
    moves = score_moves(tape, projected, lesson.slots)
    # Minus the log of the probability given to all right moves together.
    loss = (_log_total(tape, moves, lesson.legal) - _log_total(tape, moves, lesson.optimal)).sum()
    tags = tape.constant(numpy.concatenate([tree.tags for tree in gold]).astype("int64"))
    loss += F.cross_entropy(score_tags(tape, x), tags, ignore_index=UNKNOWN_TAG, reduction="sum")
    if inventory.functions:
        logits = score_functions(tape, x, [tree.phrases for tree in gold], lengths)
        wanted = numpy.vstack([tree.functions for tree in gold])
        loss += _logistic_loss(tape, logits, wanted, wanted != UNANNOTATED)
    if span_weight:
        loss += span_weight * _span_loss(tape, score_spans(tape, x, lengths), gold, lengths)
    loss = loss / len(x)
    loss.backward()
    return float(loss.detach()), Gradients(tape.input_gradients()[0], tape.param_gradients())


def _log_total(tape: Tape, logits: torch.Tensor, counted: numpy.ndarray) -> torch.Tensor:
    return logits.masked_fill(tape.constant(~counted), -torch.inf).logsumexp(1)


def _logistic_loss(
    tape: Tape, logits: torch.Tensor, wanted: numpy.ndarray, counted: numpy.ndarray
) -> torch.Tensor:
    weights = tape.constant(counted.astype("float32"))
    return F.binary_cross_entropy_with_logits(
        logits, tape.constant(wanted), weights, reduction="sum"
    )


def _span_loss(
    tape: Tape, logits: torch.Tensor, gold: Sequence[Gold], lengths: numpy.ndarray
) -> torch.Tensor:
    is_phrase = numpy.zeros(logits.shape, "float32")
    for i, tree in enumerate(gold):
        is_phrase[i, tree.phrases[:, START], tree.phrases[:, END] - 1] = 1.0
    word = numpy.arange(logits.shape[1])
    is_span = (word[:, None] <= word) & (word < lengths[:, None, None])
    return _logistic_loss(tape, logits, is_phrase, is_span)

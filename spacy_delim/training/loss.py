"""The training objective: tags, moves, function tags and, as an aid, which spans are phrases.

All flows one way: word vectors, the states that the present weights lead to, logits, the loss.
Where a teacher has read a sentence, its probabilities are targets too (Hinton et al. 2015).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
import torch.nn.functional as F
from numpy import ndarray
from thinc.api import Model
from torch import Tensor

from ..ml.inventory import Inventory
from ..ml.parser import Gradients, move_weights
from ..transitions import get_system
from ..transitions.rollout import Lesson, roll_out
from ..transitions.state import END, START
from .layers.parser import score_functions, score_moves, score_spans, score_tags
from .layers.tape import Tape, reduced_precision
from .targets import UNANNOTATED, UNKNOWN_TAG, Gold
from .teacher import teacher_for

_IMPOSSIBLE = -1e9  # finite, so that a probability of zero times it is zero


class Objective(NamedTuple):
    """The component's settings of the same names."""

    explore: float
    span_loss: float
    soft_targets: float
    vector_loss: float


class Logits(NamedTuple):
    tags: Tensor  # (words, tags)
    moves: Tensor  # (states, moves)
    functions: Tensor | None  # (phrases, function tags)
    spans: Tensor | None  # (sentences, first word, last word)


def loss_and_gradients(
    model: Model, inventory: Inventory, vectors: Any, gold: Sequence[Gold], objective: Objective
) -> tuple[float, Gradients]:
    """The loss for each word, from the (words, width) vectors of the gold trees' sentences."""
    tape, lengths = Tape(model, True), numpy.array([len(tree.tags) for tree in gold], "int32")
    undropped = tape.input(vectors)
    x = tape.drop(undropped)
    projected = _project(tape, x)
    lesson = roll_out(
        get_system(inventory.system).machine,
        move_weights(model, tape.array(projected)),
        inventory.move_table(),
        lengths,
        [tree.guide for tree in gold],
        objective.explore,
    )

    def score(tape: Tape, x: Tensor, projected: Tensor) -> Logits:
        moves = score_moves(tape, projected, lesson.slots)
        phrases = [tree.phrases for tree in gold]
        return Logits(
            score_tags(tape, x),
            moves.masked_fill(tape.constant(~lesson.legal), _IMPOSSIBLE),
            score_functions(tape, x, phrases, lengths) if inventory.functions else None,
            score_spans(tape, x, lengths) if objective.span_loss else None,
        )

    def for_each_sentence(losses: Logits) -> Tensor:
        sizes: Any = (lengths, lesson.sizes, [len(tree.phrases) for tree in gold], 1)
        total = x.new_zeros(len(gold))
        for part, size, weight in zip(losses, sizes, (1, 1, 1, objective.span_loss)):
            if part is not None:
                sentences = tape.constant(numpy.repeat(numpy.arange(len(gold)), size))
                total = total.index_add(0, sentences, part, alpha=weight)
        return total

    logits = score(tape, x, projected)
    loss = for_each_sentence(_hard_losses(tape, logits, gold, lesson, lengths))
    teachers = [tree.teacher for tree in gold if tree.teacher]
    if teachers and (objective.soft_targets or objective.vector_loss):
        teacher = Tape(teacher_for(teachers[0], inventory), False)
        is_taught = numpy.array([tree.teacher == teachers[0] for tree in gold])
        wanted = teacher.constant(_teachers_vectors(gold, is_taught))
        opinion = score(teacher, wanted, _project(teacher, wanted))
        soft = for_each_sentence(_soft_losses(tape, logits, opinion, lengths))
        loss = loss.lerp(soft, tape.constant(is_taught) * objective.soft_targets).sum()
        if objective.vector_loss:
            errors = _vector_losses(tape, undropped, wanted)
            loss += objective.vector_loss * errors[tape.constant(is_taught.repeat(lengths))].sum()
    loss = loss.sum() / len(x)
    loss.backward()
    return float(loss.detach()), Gradients(tape.input_gradients()[0], tape.param_gradients())


def _project(tape: Tape, x: Tensor) -> Tensor:
    with reduced_precision(tape.model):
        return F.linear(x, tape["slots"]).float()


def _hard_losses(
    tape: Tape, logits: Logits, gold: Sequence[Gold], lesson: Lesson, lengths: ndarray
) -> Logits:
    """A loss for each row of the logits."""
    tags = tape.constant(numpy.concatenate([tree.tags for tree in gold]).astype("int64"))
    right_moves = logits.moves.masked_fill(tape.constant(~lesson.optimal), _IMPOSSIBLE)
    functions = spans = None
    if logits.functions is not None:
        wanted = tape.constant(numpy.vstack([tree.functions for tree in gold]))
        functions = _logistic_losses(logits.functions, wanted, wanted != UNANNOTATED)
    if logits.spans is not None:
        is_phrase = numpy.zeros(logits.spans.shape, "float32")
        for i, tree in enumerate(gold):
            is_phrase[i, tree.phrases[:, START], tree.phrases[:, END] - 1] = 1.0
        spans = _logistic_losses(logits.spans, tape.constant(is_phrase), _is_span(tape, lengths))
    return Logits(
        F.cross_entropy(logits.tags, tags, ignore_index=UNKNOWN_TAG, reduction="none"),
        # Minus the log of the probability given to all right moves together.
        logits.moves.logsumexp(1) - right_moves.logsumexp(1),
        functions,
        spans,
    )


def _soft_losses(tape: Tape, logits: Logits, opinion: Logits, lengths: ndarray) -> Logits:
    functions = spans = None
    if logits.functions is not None and opinion.functions is not None:
        functions = _logistic_losses(logits.functions, opinion.functions.sigmoid(), None)
    if logits.spans is not None and opinion.spans is not None:
        spans = _logistic_losses(logits.spans, opinion.spans.sigmoid(), _is_span(tape, lengths))
    tags, moves = (
        F.cross_entropy(ours, theirs.softmax(1), reduction="none")
        for ours, theirs in ((logits.tags, opinion.tags), (logits.moves, opinion.moves))
    )
    return Logits(tags, moves, functions, spans)


def _logistic_losses(logits: Tensor, wanted: Tensor, counted: Tensor | None) -> Tensor:
    losses = F.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    return (losses if counted is None else losses * counted).flatten(1).sum(1)


def _is_span(tape: Tape, lengths: ndarray) -> Tensor:
    word = numpy.arange(lengths.max())
    return tape.constant((word[:, None] <= word) & (word < lengths[:, None, None]))


def _teachers_vectors(gold: Sequence[Gold], is_taught: ndarray) -> ndarray:
    width = gold[int(is_taught.argmax())].vectors.shape[1]
    return numpy.vstack(
        [
            tree.vectors if taught else numpy.zeros((len(tree.tags), width), "float32")
            for tree, taught in zip(gold, is_taught)
        ]
    )


def _vector_losses(tape: Tape, x: Tensor, wanted: Tensor) -> Tensor:
    """How far a linear map of each word's vector is from the teacher's (Romero et al. 2015)."""
    model, shape = tape.model, (wanted.shape[1], x.shape[1])
    if not model.has_param("imitation") or model.get_param("imitation").shape != shape:
        model.set_param("imitation", model.ops.alloc2f(*shape))
        model.set_grad("imitation", model.ops.alloc2f(*shape))
    return F.mse_loss(F.linear(x, tape["imitation"]), wanted, reduction="none").mean(1)

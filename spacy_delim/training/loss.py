"""The training objective: tags, moves, function tags and, as an aid, which spans are phrases.

All flows one way: word vectors, the states that the present weights lead to, logits, the loss.
Where a teacher has read a sentence, its probabilities are targets too (Hinton et al. 2015).
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, cast

import numpy
import torch
import torch.nn.functional as F
from numpy import ndarray
from thinc.api import Model
from torch import Tensor

from ..ml.inventory import Inventory
from ..ml.parser import Gradients, move_weights
from ..transitions import get_system
from ..transitions.rollout import Lesson, roll_out
from ..transitions.state import END, START
from .layers.parser import (
    describe_gold,
    describe_states,
    score_functions,
    score_moves,
    score_spans,
    score_tags,
)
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
    model: Model, inventory: Inventory, vectors: Any, gold: Gold, objective: Objective
) -> tuple[float, Gradients]:
    """The loss for each word, from the (words, width) vectors of the gold trees' sentences."""
    tape, lengths = Tape(model, True), gold.lengths
    undropped = tape.input(vectors)
    x = tape.drop(undropped)
    projected = _project(tape, x)
    with ThreadPoolExecutor(torch.get_num_threads()) as threads:
        lesson = roll_out(
            get_system(inventory.system).machine,
            move_weights(model, tape.array(projected)),
            inventory.move_table(),
            lengths,
            gold.guides,
            gold.guide_sizes,
            objective.explore,
            threads.map,
        )
    illegal = ~tape.constant(lesson.legal)
    states = describe_states(tape, lesson.slots)
    phrases = describe_gold(tape, gold) if inventory.functions else None

    def score(tape: Tape, x: Tensor, projected: Tensor) -> Logits:
        return Logits(
            score_tags(tape, x),
            score_moves(tape, projected, *states).masked_fill(illegal, _IMPOSSIBLE),
            score_functions(tape, x, *phrases) if phrases else None,
            score_spans(tape, x, lengths) if objective.span_loss else None,
        )

    def total(losses: Logits, shares: ndarray) -> Tensor:
        """`shares` has a weight for each sentence."""
        sizes: Any = (lengths, lesson.sizes, gold.n_phrases, 1)
        weights = (shares, shares, shares, shares * objective.span_loss)
        parts = [
            part.dot(tape.constant(weight.repeat(size).astype("float32")))
            for part, size, weight in zip(losses, sizes, weights)
            if part is not None
        ]
        return torch.stack(parts).sum()

    logits, softness = score(tape, x, projected), gold.is_taught * objective.soft_targets
    is_span = _is_span(tape, lengths)
    loss = total(_hard_losses(tape, logits, gold, lesson, is_span), 1 - softness)
    if gold.teacher and (objective.soft_targets or objective.vector_loss):
        teacher = Tape(teacher_for(gold.teacher, inventory), False)
        wanted = teacher.constant(cast(Tensor, gold.vectors).numpy())
        opinion = score(teacher, wanted, _project(teacher, wanted))
        loss = loss + total(_soft_losses(logits, opinion, is_span), softness)
        if objective.vector_loss:
            errors = _vector_losses(tape, undropped, wanted)
            counted = tape.constant(gold.is_taught.repeat(lengths))
            loss = loss + objective.vector_loss * (errors * counted).sum()
    loss = loss / len(x)
    loss.backward()
    return float(loss.detach()), Gradients(tape.input_gradients()[0], tape.param_gradients())


def _project(tape: Tape, x: Tensor) -> Tensor:
    with reduced_precision(tape.model):
        return F.linear(x, tape["slots"]).float()


def _hard_losses(tape: Tape, logits: Logits, gold: Gold, lesson: Lesson, is_span: Tensor) -> Logits:
    """A loss for each row of the logits."""
    tags = tape.constant(gold.tags)
    right_moves = logits.moves.where(tape.constant(lesson.optimal), _IMPOSSIBLE)
    functions = spans = None
    if logits.functions is not None:
        wanted = tape.constant(gold.functions)
        functions = _logistic_losses(logits.functions, wanted, wanted != UNANNOTATED)
    if logits.spans is not None:
        is_phrase = numpy.zeros(logits.spans.shape, "bool")
        sentences = numpy.arange(len(gold.lengths)).repeat(gold.n_phrases)
        is_phrase[sentences, gold.phrases[:, START], gold.phrases[:, END] - 1] = True
        spans = _logistic_losses(logits.spans, tape.constant(is_phrase).float(), is_span)
    return Logits(
        F.cross_entropy(logits.tags, tags, ignore_index=UNKNOWN_TAG, reduction="none"),
        # Minus the log of the probability given to all right moves together.
        logits.moves.logsumexp(1) - right_moves.logsumexp(1),
        functions,
        spans,
    )


def _soft_losses(logits: Logits, opinion: Logits, is_span: Tensor) -> Logits:
    functions = spans = None
    if logits.functions is not None and opinion.functions is not None:
        functions = _logistic_losses(logits.functions, opinion.functions.sigmoid(), None)
    if logits.spans is not None and opinion.spans is not None:
        spans = _logistic_losses(logits.spans, opinion.spans.sigmoid(), is_span)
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


def _vector_losses(tape: Tape, x: Tensor, wanted: Tensor) -> Tensor:
    """How far a linear map of each word's vector is from the teacher's (Romero et al. 2015)."""
    model, shape = tape.model, (wanted.shape[1], x.shape[1])
    if not model.has_param("imitation") or model.get_param("imitation").shape != shape:
        model.set_param("imitation", model.ops.alloc2f(*shape))
        model.set_grad("imitation", model.ops.alloc2f(*shape))
    return F.mse_loss(F.linear(x, tape["imitation"]), wanted, reduction="none").mean(1)

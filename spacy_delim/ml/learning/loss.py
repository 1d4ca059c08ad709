"""The training objective: moves, each of the outputs and, as an aid, which spans are phrases.

All flows one way: word vectors, the states that the present weights lead to, logits, the loss.
Where a teacher has read a sentence, its probabilities are targets too (Hinton et al. 2015).
"""

from typing import Any, NamedTuple

import numpy
import torch
import torch.nn.functional as F
from numpy import ndarray
from torch import Tensor

from ...transitions import get_system
from ...transitions.rollout import Lesson, roll_out
from ...transitions.state import END, N_VALUE_SLOTS, N_WORD_SLOTS, START
from ..decoding import threads
from ..flat import starts_of
from ..form import Layer, tape_of
from ..inventory import Inventory
from ..outputs import Classifier, Functions, Tags
from ..parser import SPAN_WIDTH, Gradients, Top
from ..targets import Gold
from ..teacher import teacher_for
from .tape import Tape

_IMPOSSIBLE = -1e9  # finite, so that a probability of zero times it is zero


class Objective(NamedTuple):
    """The component's settings of the same names."""

    explore: float
    span_loss: float
    soft_targets: float
    vector_loss: float


def loss_and_gradients(
    layer: Layer, inventory: Inventory, vectors: Any, gold: Gold, objective: Objective
) -> tuple[float, Gradients]:
    """The loss for each word, from the (words, width) vectors of the gold trees' sentences."""
    tape, trees = tape_of(layer, learns=True), gold.trees
    top, undropped = Top(layer, tape), tape.tensor(vectors)
    x = tape.drop(undropped)
    projected = top.project(x)
    machine, moves = get_system(inventory.system).machine, inventory.move_table()
    guides = (trees.lengths, gold.guides, gold.guide_sizes, objective.explore)
    weights = top.move_weights(projected)
    lesson = roll_out(machine, weights, moves, *guides, threads(torch.get_num_threads()).map)
    states = _States.of(tape, lesson)
    teacher, taught, softness = None, None, gold.is_taught * objective.soft_targets
    if gold.teacher and (objective.soft_targets or objective.vector_loss):
        teacher = teacher_for(gold.teacher, inventory, layer.ops)
        taught = tape.constant(gold.levels) * tape.constant(gold.scales)

    def total(losses: Tensor, shares: ndarray) -> Tensor:
        return losses.dot(tape.constant(shares.astype("float32")))

    logits = states.logits(tape, projected)
    # Minus the log of the probability given to all right moves together.
    losses = logits.logsumexp(1) - logits.where(states.optimal, _IMPOSSIBLE).logsumexp(1)
    soft = tape.constant(softness.repeat(lesson.sizes).astype("float32"))
    if teacher is not None:
        opinion = states.logits(teacher.form, teacher.project(taught)).softmax(1)
        if gold.corrects:
            is_right = states.optimal.gather(1, opinion.argmax(1, True))[:, 0]
            soft, softness = soft * is_right, softness * 0
        losses = losses.lerp(Tags.loss(logits, gold.widen("moves", opinion, logits)), soft)
    loss = losses.sum()
    for name, output in top.outputs.items():
        if not output.can_learn_from(trees):
            continue
        own, shares = output.lesson(x, gold.shapes, trees, inventory), softness * 0
        if teacher is not None and isinstance(other := teacher.outputs.get(name), Classifier):
            wanted, shares = other.probabilities(other.logits(taught, gold.shapes)), softness
            loss += total(
                other.loss(own.logits, gold.widen(name, wanted, own.logits)), shares[own.owners]
            )
        loss += total(own.losses, 1 - shares[own.owners])
    if objective.span_loss:
        loss += objective.span_loss * _span_loss(tape, x, gold)
    if taught is not None and objective.vector_loss:
        shares = gold.is_taught * objective.vector_loss
        loss += total(_vector_losses(tape, undropped, taught), shares.repeat(trees.lengths))
    (loss := loss / len(x)).backward()
    return float(loss.detach()), Gradients(tape.array(undropped.grad), tape.gradients())


class _States(NamedTuple):
    """For each state: its rows among the projected words and among the values, and its moves."""

    words: Tensor
    is_word: Tensor
    values: Tensor
    illegal: Tensor
    optimal: Tensor

    @classmethod
    def of(cls, tape: Tape, lesson: Lesson) -> "_States":
        slots = tape.constant(lesson.slots).long()
        words, values = (
            part.clamp(min=0) * part.shape[1] + torch.arange(part.shape[1], device=tape.device)
            for part in slots.split([N_WORD_SLOTS, N_VALUE_SLOTS], 1)
        )
        is_word = (slots[:, :N_WORD_SLOTS] >= 0).float()
        return cls(
            words, is_word, values, ~tape.constant(lesson.legal), tape.constant(lesson.optimal)
        )

    def logits(self, tape: Any, projected: Tensor) -> Tensor:
        """(states, moves), as `transitions.scorer` computes them one state at a time."""
        words = projected.float().view(len(projected) * N_WORD_SLOTS, -1)
        hidden = F.embedding_bag(self.words, words, mode="sum", per_sample_weights=self.is_word)
        hidden = hidden + F.embedding_bag(self.values, tape["values"].flatten(0, 1), mode="sum")
        logits = tape.dense("move_weights", "move_bias")(F.relu(hidden))
        return logits.masked_fill(self.illegal, _IMPOSSIBLE)


def _span_loss(tape: Tape, x: Tensor, gold: Gold) -> Tensor:
    """Over (sentence, first word, last word), for being a phrase."""
    lengths, phrases = gold.trees.lengths, gold.shapes.phrases
    word = numpy.arange(lengths.max())
    grid = numpy.minimum(starts_of(lengths)[:, None] + word, len(x) - 1)
    padded = tape.dense("span_ends")(x).index_select(0, tape.constant(grid.ravel()))
    first, last = padded.view(*grid.shape, -1).split(SPAN_WIDTH, 2)
    # Most spans are no phrase; the constant spares the weights from having to say so.
    logits = first @ last.mT / SPAN_WIDTH**0.5 - 3.0
    wanted = ((word[:, None] <= word) & (word < lengths[:, None, None])).astype("int8") - 1
    sentences = numpy.arange(len(lengths)).repeat(gold.trees.n_phrases)
    wanted[sentences, phrases[:, START], phrases[:, END] - 1] = 1
    return Functions.loss(logits, tape.constant(wanted)).sum()


def _vector_losses(tape: Tape, x: Tensor, wanted: Tensor) -> Tensor:
    """How far a linear map of each word's vector is from the teacher's (Romero et al. 2015)."""
    layer, shape = tape.layer, (wanted.shape[1], x.shape[1])
    if not layer.has_param("imitation") or layer.get_param("imitation").shape != shape:
        layer.set_param("imitation", layer.ops.alloc2f(*shape))
        layer.set_grad("imitation", layer.ops.alloc2f(*shape))
    return F.mse_loss(tape.dense("imitation")(x), wanted, reduction="none").mean(1)

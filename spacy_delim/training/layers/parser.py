"""Logits from (words, width) vectors `x`, for sentences that lie end to end."""

from typing import NamedTuple

import numpy
import torch
import torch.nn.functional as F
from numpy import ndarray

from ...ml.parser import SPAN_WIDTH
from ...ml.phrase_kernels import describe_phrases
from ...transitions.state import N_WORD_SLOTS
from ..targets import Gold
from .tape import Tape


class Cells(NamedTuple):
    """(rows, slots) places in a table of shape (values, slots, hidden), and which are in use."""

    places: torch.Tensor
    used: torch.Tensor


def describe_states(tape: Tape, slots: ndarray) -> tuple[Cells, Cells]:
    """The states' words and values, for `score_moves`."""
    return _cells(tape, slots[:, :N_WORD_SLOTS]), _cells(tape, slots[:, N_WORD_SLOTS:])


def describe_gold(tape: Tape, gold: Gold) -> tuple[torch.Tensor, Cells]:
    """The phrases' words and labels, for `score_functions`."""
    bounds, starts = numpy.cumsum([0, *gold.n_phrases]), numpy.cumsum(gold.lengths) - gold.lengths
    words, labels = describe_phrases(gold.phrases, bounds, starts)
    return tape.constant(words), _cells(tape, labels)


def score_tags(tape: Tape, x: torch.Tensor) -> torch.Tensor:
    """(words, tags)."""
    return F.linear(x, tape["tag_weights"], tape["tag_bias"])


def score_moves(tape: Tape, projected: torch.Tensor, words: Cells, values: Cells) -> torch.Tensor:
    """(states, moves), given `x` times the parameter `slots`."""
    hidden = _sum_slots(projected, words) + _sum_slots(tape["values"], values)
    return F.linear(F.relu(hidden), tape["move_weights"], tape["move_bias"])


def score_functions(
    tape: Tape, x: torch.Tensor, words: torch.Tensor, labels: Cells
) -> torch.Tensor:
    """(phrases, function tags)."""
    mix = tape["function_words"]
    around = x.index_select(0, words.flatten()).view(len(words), mix.shape[1])
    hidden = F.linear(around, mix) + _sum_slots(tape["function_labels"], labels)
    return F.linear(F.relu(hidden), tape["function_weights"], tape["function_bias"])


def score_spans(tape: Tape, x: torch.Tensor, lengths: ndarray) -> torch.Tensor:
    """(sentences, first word, last word), for being a phrase."""
    starts = numpy.cumsum(lengths) - lengths
    grid = numpy.minimum(starts[:, None] + numpy.arange(max(lengths)), len(x) - 1)
    padded = F.linear(x, tape["span_ends"]).index_select(0, tape.constant(grid.ravel()))
    first, last = padded.view(*grid.shape, -1).split(SPAN_WIDTH, 2)
    # Most spans are no phrase; the constant spares the weights from having to say so.
    return first @ last.transpose(1, 2) / SPAN_WIDTH**0.5 - 3.0


def _cells(tape: Tape, values: ndarray) -> Cells:
    """A value of -1 leaves its slot empty."""
    rows, n_slots = tape.constant(numpy.ascontiguousarray(values)), values.shape[1]
    places = rows.clamp(min=0) * n_slots + torch.arange(n_slots, device=rows.device)
    return Cells(places, (rows >= 0).float())


def _sum_slots(table: torch.Tensor, cells: Cells) -> torch.Tensor:
    rows = table.reshape(len(table) * cells.places.shape[1], -1)
    return F.embedding_bag(cells.places, rows, mode="sum", per_sample_weights=cells.used)

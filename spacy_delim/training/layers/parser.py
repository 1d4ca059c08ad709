"""Logits from (words, width) vectors `x`, for sentences that lie end to end."""

from collections.abc import Sequence

import numpy
import torch
import torch.nn.functional as F
from numpy import ndarray

from ...ml.parser import SPAN_WIDTH
from ...ml.phrase_kernels import describe_phrases
from ...transitions.state import N_WORD_SLOTS
from .tape import Tape


def score_tags(tape: Tape, x: torch.Tensor) -> torch.Tensor:
    """(words, tags)."""
    return F.linear(x, tape["tag_weights"], tape["tag_bias"])


def score_moves(tape: Tape, projected: torch.Tensor, slots: ndarray) -> torch.Tensor:
    """(states, moves), given `x` times the parameter `slots`, and the states' features."""
    hidden = _sum_slots(tape, projected, slots[:, :N_WORD_SLOTS])
    hidden = hidden + _sum_slots(tape, tape["values"], slots[:, N_WORD_SLOTS:])
    return F.linear(F.relu(hidden), tape["move_weights"], tape["move_bias"])


def score_functions(
    tape: Tape, x: torch.Tensor, phrases: Sequence[ndarray], lengths: ndarray
) -> torch.Tensor:
    """(phrases, function tags), given each sentence's phrases."""
    bounds, starts = numpy.cumsum([0, *map(len, phrases)]), numpy.cumsum(lengths) - lengths
    words, labels = describe_phrases(numpy.vstack(phrases), bounds, starts)
    mix = tape["function_words"]
    around = x.index_select(0, tape.constant(words.ravel())).view(len(words), mix.shape[1])
    hidden = F.linear(around, mix) + _sum_slots(tape, tape["function_labels"], labels)
    return F.linear(F.relu(hidden), tape["function_weights"], tape["function_bias"])


def score_spans(tape: Tape, x: torch.Tensor, lengths: ndarray) -> torch.Tensor:
    """(sentences, first word, last word), for being a phrase."""
    starts = numpy.cumsum(lengths) - lengths
    grid = numpy.minimum(starts[:, None] + numpy.arange(max(lengths)), len(x) - 1)
    padded = F.linear(x, tape["span_ends"]).index_select(0, tape.constant(grid.ravel()))
    first, last = padded.view(*grid.shape, -1).split(SPAN_WIDTH, 2)
    # Most spans are no phrase; the constant spares the weights from having to say so.
    return first @ last.transpose(1, 2) / SPAN_WIDTH**0.5 - 3.0


def _sum_slots(tape: Tape, table: torch.Tensor, rows: ndarray) -> torch.Tensor:
    """For each state, the sum over slots of table[row, slot]; a row of -1 adds nothing."""
    n_slots = rows.shape[1]
    cells = numpy.maximum(rows, 0).astype("int64") * n_slots + numpy.arange(n_slots)
    return F.embedding_bag(
        tape.constant(cells),
        table.reshape(len(table) * n_slots, -1),
        mode="sum",
        per_sample_weights=tape.constant((rows >= 0).astype("float32")),
    )

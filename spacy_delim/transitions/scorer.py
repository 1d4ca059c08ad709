"""Scoring a state's moves from word vectors that were projected once for every feature slot."""

from typing import NamedTuple

import numpy
from numba import types
from numpy import ndarray

from ..compiling import internal
from .state import N_VALUE_SLOTS, N_WORD_SLOTS


class Weights(NamedTuple):
    words: ndarray  # (words of the batch, N_WORD_SLOTS, hidden)
    values: ndarray  # (values, N_VALUE_SLOTS, hidden)
    output: ndarray  # (moves, hidden)
    bias: ndarray  # (moves,)


WEIGHTS = types.NamedTuple(
    [types.float32[:, :, ::1], types.float32[:, :, ::1], types.float32[:, ::1], types.float32[::1]],
    Weights,
)
IMPOSSIBLE = -numpy.inf
_LOGIT_BOUND = 1e6


@internal
def score_moves(
    weights: Weights,
    first_word: int,
    n_words: int,
    slots: ndarray,
    legal: ndarray,
    hidden: ndarray,
    out: ndarray,
) -> None:
    """Write each move's log-probability among the legal ones. `hidden` is scratch space."""
    size = len(hidden)
    for k in range(size):
        hidden[k] = 0.0
    for slot in range(N_WORD_SLOTS):
        if 0 <= slots[slot] < n_words:
            vector = weights.words[first_word + slots[slot], slot]
            for k in range(size):
                hidden[k] += vector[k]
    for slot in range(N_VALUE_SLOTS):
        vector = weights.values[slots[N_WORD_SLOTS + slot], slot]
        for k in range(size):
            hidden[k] += vector[k]
    for k in range(size):
        hidden[k] = max(hidden[k], numpy.float32(0.0))

    best = IMPOSSIBLE
    for move in range(len(out)):
        out[move] = IMPOSSIBLE
        if legal[move]:
            logit = weights.bias[move]
            vector = weights.output[move]
            for k in range(size):
                logit += vector[k] * hidden[k]
            # A diverged model gives NaN or infinity, and must still give a tree.
            out[move] = logit if abs(logit) < _LOGIT_BOUND else 0.0
            best = max(best, out[move])
    total = 0.0
    for move in range(len(out)):
        if out[move] - best > -20.0:
            total += numpy.exp(out[move] - best)
    normalizer = best + numpy.log(total)
    for move in range(len(out)):
        out[move] -= normalizer

"""Residual BiLSTM blocks: x = LayerNorm(x + project(BiLSTM(x))).

Sentences lie end to end, and step t takes the t-th word of each, so nothing goes to padding.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy
from numpy import ndarray
from thinc.api import Model

from .lstm_kernels import run_steps
from .pair_kernels import TILE_ROWS, pairs_pay
from .products import INT8, dense, paired, rounded
from .row_kernels import add_and_normalize

EPSILON = 1e-5
_N_GATES = 4  # input, forget, cell, output: PyTorch's order
_NARROW = 4  # sentences, below which BLAS spends more on packing a matrix than on the product
_MATRICES = ("input", "recurrent", "project")
_EXACT = 2**24  # float32 holds every whole number up to this


class Schedule(NamedTuple):
    """Step t has the places from bounds[t] to bounds[t + 1], with the longest sentence first."""

    words: ndarray  # (2, words) the word at each place, from the left and from the right
    bounds: ndarray  # (steps + 1,)


def block_matrices(depth: int) -> list[str]:
    return [f"{name}{block}" for block in range(depth) for name in _MATRICES]


def initial_block_params(*, width: int, hidden: int, depth: int) -> dict[str, ndarray]:
    params: dict[str, ndarray] = {}
    for block in range(depth):
        gate_bias = numpy.zeros((2, _N_GATES, hidden))
        gate_bias[:, 1] = 1.0  # start by remembering
        params |= {
            f"input{block}": random_matrix(2, _N_GATES * hidden, width) * 0.6,
            f"recurrent{block}": random_matrix(2, _N_GATES * hidden, hidden) * 0.6,
            f"gate_bias{block}": gate_bias.reshape(2, -1),
            f"project{block}": random_matrix(width, 2 * hidden),
            f"gain{block}": numpy.ones(width),
            f"shift{block}": numpy.zeros(width),
        }
    return params


def random_matrix(*shape: int) -> ndarray:
    return numpy.random.normal(0.0, shape[-1] ** -0.5, shape)


def run_blocks(model: Model, vectors: ndarray, rows: ndarray, lengths: Sequence[int]) -> ndarray:
    """(words, width) for the inputs LayerNorm(vectors[rows]). Each row is projected only once."""
    ones = numpy.ones(vectors.shape[1], "float32")
    add_and_normalize(vectors, numpy.zeros_like(vectors), ones, ones * 0, EPSILON)
    schedule, x = _schedule(numpy.asarray(lengths)), vectors[rows]
    for block in range(model.attrs["depth"]):
        source, places = (x, schedule.words) if block else (vectors, rows[schedule.words])
        inputs = dense(model, source, f"input{block}", f"gate_bias{block}")
        states = _recur(model, block, inputs.reshape(len(source), 2, -1), places, schedule)
        change = dense(model, states.reshape(len(x), -1), f"project{block}")
        gain, shift = model.get_param(f"gain{block}"), model.get_param(f"shift{block}")
        add_and_normalize(x, change, gain, shift, EPSILON)
    return x


def _schedule(sizes: ndarray) -> Schedule:
    order = numpy.argsort(-sizes, kind="stable")
    starts, sizes = (numpy.cumsum(sizes) - sizes)[order], sizes[order]
    active = numpy.searchsorted(-sizes, -numpy.arange(sizes[0]))
    bounds = numpy.concatenate([[0], numpy.cumsum(active)])
    t = numpy.repeat(numpy.arange(len(active)), active)
    sentence = numpy.arange(len(t)) - bounds[t]
    return Schedule(starts[sentence] + numpy.stack([t, sizes[sentence] - 1 - t]), bounds)


def _recur(
    model: Model, block: int, inputs: ndarray, places: ndarray, schedule: Schedule
) -> ndarray:
    """(words, 2, hidden) states, given (rows, 2, gates) inputs and each place's row in them."""
    matrices, panels, scales, levels = _recurrent_weights(model, block)
    bounds, hidden = schedule.bounds, scales.shape[1] // _N_GATES
    states = numpy.empty((bounds[-1], 2, hidden), "float32")
    counts = numpy.diff(bounds)
    n_rows = -(-counts[0] // TILE_ROWS) * TILE_ROWS
    n_wide = int((counts > _NARROW).sum()) if matrices.size else 0
    for side in range(2):
        carried = numpy.zeros((2, n_rows, hidden), "float32")  # last states, then cells
        whole = numpy.zeros((n_rows, hidden), "int16")  # the last states, for the panels
        gates = numpy.zeros((n_rows, _N_GATES * hidden), "float32")
        weights = (matrices[side], panels[side], scales[side], levels)
        data = (inputs, side, places[side], schedule.words[side], bounds)
        buffers = (gates, carried, whole, states)
        for t, count in enumerate(counts[:n_wide].tolist()):
            if t:
                numpy.matmul(carried[0, :count], matrices[side], out=gates[:count])
            run_steps(t, t + 1, False, *weights, *data, *buffers)
        run_steps(n_wide, len(counts), bool(matrices.size), *weights, *data, *buffers)
    return states


def _recurrent_weights(model: Model, block: int) -> tuple[ndarray, ndarray, ndarray, float]:
    """(2, hidden, gates) matrices or else their panels, (2, gates) scales, and the levels to round
    states to, or 0.

    The steps are too small for int8 to pay. An int8 model has them in whole numbers all the same,
    so that the sums are exact: in pairs, or in float32 in whatever order BLAS takes them.
    """
    recurrent = model.get_param(f"recurrent{block}")
    _, n_gates, hidden = recurrent.shape
    matrices, panels = numpy.empty((2, 0, 0), "float32"), numpy.empty((2, 0, 0, 0, 0), "int16")
    if not model.attrs.get(INT8):
        return recurrent.transpose(0, 2, 1).copy(), panels, numpy.ones((2, n_gates), "float32"), 0.0
    whole, scales = rounded(recurrent)
    levels = float(_EXACT // (hidden * 128))
    if pairs_pay(hidden):
        panels = paired(whole)
        panels = panels.reshape(2, -1, *panels.shape[1:])
    else:
        matrices = whole.reshape(hidden, 2, n_gates).transpose(1, 0, 2).astype("float32", order="C")
    return matrices, panels, scales.reshape(2, n_gates) / numpy.float32(levels), levels

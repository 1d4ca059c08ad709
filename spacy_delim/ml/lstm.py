"""Residual BiLSTM blocks: x = LayerNorm(x + project(BiLSTM(x))).

Training runs PyTorch's fused kernel on padded batches. Prediction runs plain matrix products on
packed ones, which wastes nothing on padding and is safe in forked processes.
"""

from collections.abc import Sequence
from typing import Any

import numpy
import torch
import torch.nn.functional as F
from thinc.api import Model

from .autograd import Tape, drop_out
from .lstm_kernels import EPSILON, add_and_normalize, narrow_steps, step

_N_GATES = 4  # input, forget, cell, output: PyTorch's order
_NARROW = 6  # sentences, below which BLAS spends more on packing a matrix than on the product
_PARAMS = ("input", "recurrent", "gate_bias", "project", "gain", "shift")


def block_params(depth: int) -> list[str]:
    return [f"{name}{block}" for block in range(depth) for name in _PARAMS]


def block_matrices(depth: int) -> list[str]:
    return [
        f"{name}{block}" for block in range(depth) for name in ("input", "recurrent", "project")
    ]


def initial_block_params(width: int, hidden: int, depth: int) -> dict[str, numpy.ndarray]:
    params: dict[str, numpy.ndarray] = {}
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


def random_matrix(*shape: int) -> numpy.ndarray:
    return numpy.random.normal(0.0, shape[-1] ** -0.5, shape)


def train_blocks(
    tape: Tape, x: torch.Tensor, lengths: Sequence[int], depth: int, dropout: float
) -> torch.Tensor:
    """(words, width) to (words, width), for sentences that lie end to end."""
    p, width = tape.params, x.shape[1]
    sizes = numpy.asarray(lengths)
    n_steps, n_sentences = int(sizes.max()), len(sizes)
    sentence = numpy.repeat(numpy.arange(n_sentences), sizes)
    position = numpy.arange(len(sentence)) - (numpy.cumsum(sizes) - sizes)[sentence]
    # Each word's cell in a (step, sentence) grid. Both directions start at step 0, padding last.
    cells = [
        tape.constant(step * n_sentences + sentence)
        for step in (position, sizes[sentence] - 1 - position)
    ]
    sentence_of_word = tape.constant(sentence)

    def drop(values: torch.Tensor) -> torch.Tensor:
        mask = drop_out(values.new_ones(n_sentences, values.shape[1]), dropout)
        return values * mask.index_select(0, sentence_of_word)

    for block in range(depth):
        dropped, outputs = drop(x), []
        for direction, cell in enumerate(cells):
            grid = x.new_zeros(n_steps * n_sentences, width).index_copy(0, cell, dropped)
            recurrent = drop_out(p[f"recurrent{block}"][direction], dropout)
            bias = p[f"gate_bias{block}"][direction]
            weights = [p[f"input{block}"][direction], recurrent, bias, torch.zeros_like(bias)]
            start = x.new_zeros(1, n_sentences, recurrent.shape[1])
            grid = grid.view(n_steps, n_sentences, width)
            states = torch.lstm(grid, (start, start), weights, True, 1, 0.0, True, False, False)[0]
            outputs.append(states.flatten(0, 1).index_select(0, cell))
        x = x + F.linear(drop(torch.cat(outputs, 1)), p[f"project{block}"])
        x = F.layer_norm(x, (width,), p[f"gain{block}"], p[f"shift{block}"], EPSILON)
    return x


def predict_blocks(
    model: Model, vectors: Any, rows: numpy.ndarray, lengths: Sequence[int], depth: int
) -> Any:
    """As `train_blocks` on normalized `vectors[rows]`, with each distinct row projected once."""
    if model.ops.device_type != "cpu":
        tape = Tape(model)
        with torch.no_grad():
            x = F.layer_norm(tape.constant(vectors), vectors.shape[1:])[tape.constant(rows)]
            return tape.array(train_blocks(tape, x, lengths, depth, 0.0))
    ones = numpy.ones(vectors.shape[1], "float32")
    add_and_normalize(vectors, numpy.zeros_like(vectors), ones, ones * 0)
    sizes = numpy.asarray(lengths)
    order = numpy.argsort(-sizes, kind="stable")
    starts, sizes = (numpy.cumsum(sizes) - sizes)[order], sizes[order]
    # Step t takes the t-th word from either end of every sentence that is long enough.
    active = numpy.searchsorted(-sizes, -numpy.arange(sizes[0]))
    bounds = numpy.concatenate([[0], numpy.cumsum(active)])
    t = numpy.repeat(numpy.arange(len(active)), active)
    sentence = numpy.arange(len(t)) - bounds[t]
    words = starts[sentence] + numpy.stack([t, sizes[sentence] - 1 - t])
    n_wide = int((active > _NARROW).sum())
    x = vectors[rows]
    for block in range(depth):
        inputs, recurrent, bias, project, gain, shift = (
            numpy.require(model.get_param(f"{name}{block}"), "float32", ["C", "W"])
            for name in _PARAMS
        )
        states = numpy.empty((len(x), 2, recurrent.shape[2]), "float32")
        source, places = (x, words) if block else (vectors, rows[words])
        for side in range(2):
            projected = source @ inputs[side].T
            weights = (bias[side], recurrent[side])
            states[words[side], side] = _recur(projected, places[side], *weights, bounds, n_wide)
        add_and_normalize(x, states.reshape(len(x), -1) @ project.T, gain, shift)
    return x


def _recur(
    inputs: Any, rows: Any, bias: Any, recurrent: Any, bounds: numpy.ndarray, n_wide: int
) -> numpy.ndarray:
    states = numpy.empty((len(rows), recurrent.shape[1]), "float32")
    cells = numpy.zeros((bounds[1], recurrent.shape[1]), "float32")
    gates = numpy.zeros((bounds[1], len(recurrent)), "float32")
    edges = bounds[: n_wide + 1].tolist()
    for previous, first, last in zip([0, *edges], edges, edges[1:]):
        if first:
            before = states[previous : previous + last - first]
            numpy.matmul(before, recurrent.T, out=gates[: last - first])
        step(inputs, rows[first:last], bias, gates, cells, states[first:last])
    narrow_steps(inputs, rows, bias, recurrent, bounds, n_wide, gates, cells, states)
    return states

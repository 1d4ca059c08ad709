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

from .autograd import Tape

_EPSILON = 1e-5
_N_GATES = 4  # input, forget, cell, output: PyTorch's order


def block_params(depth: int) -> list[str]:
    names = ("input", "recurrent", "gate_bias", "project", "gain", "shift")
    return [f"{name}{block}" for block in range(depth) for name in names]


def initial_block_params(width: int, hidden: int, depth: int) -> dict[str, numpy.ndarray]:
    params = {}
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
        mask = F.dropout(values.new_ones(n_sentences, values.shape[1]), dropout)
        return values * mask.index_select(0, sentence_of_word)

    for block in range(depth):
        dropped, outputs = drop(x), []
        for direction, cell in enumerate(cells):
            grid = x.new_zeros(n_steps * n_sentences, width).index_copy(0, cell, dropped)
            recurrent = F.dropout(p[f"recurrent{block}"][direction], dropout)
            bias = p[f"gate_bias{block}"][direction]
            weights = [p[f"input{block}"][direction], recurrent, bias, torch.zeros_like(bias)]
            start = x.new_zeros(1, n_sentences, recurrent.shape[1])
            grid = grid.view(n_steps, n_sentences, width)
            states = torch.lstm(grid, (start, start), weights, True, 1, 0.0, True, False, False)[0]
            outputs.append(states.flatten(0, 1).index_select(0, cell))
        x = x + F.linear(drop(torch.cat(outputs, 1)), p[f"project{block}"])
        x = F.layer_norm(x, (width,), p[f"gain{block}"], p[f"shift{block}"], _EPSILON)
    return x


def layer_norm(x: Any) -> Any:
    """Normalize rows in place."""
    x -= x.mean(axis=1, keepdims=True)
    x *= ((x * x).mean(axis=1, keepdims=True) + _EPSILON) ** -0.5
    return x


def predict_blocks(
    model: Model, vectors: Any, rows: numpy.ndarray, lengths: Sequence[int], depth: int
) -> Any:
    """As `train_blocks` on `vectors[rows]`. The first block projects each distinct row once."""
    ops, xp = model.ops, model.ops.xp
    sizes = numpy.asarray(lengths)
    order = numpy.argsort(-sizes, kind="stable")
    starts, sizes = (numpy.cumsum(sizes) - sizes)[order], sizes[order]
    # Step t takes the t-th word from either end of every sentence that is long enough.
    active = numpy.searchsorted(-sizes, -numpy.arange(sizes[0]))
    bounds = numpy.concatenate([[0], numpy.cumsum(active)])
    step = numpy.repeat(numpy.arange(len(active)), active)
    sentence = numpy.arange(len(step)) - bounds[step]
    words = ops.asarray(starts[sentence] + numpy.stack([step, sizes[sentence] - 1 - step]))
    rows = ops.asarray(rows)
    x = vectors[rows]
    for block in range(depth):
        inputs, recurrent, bias, project, gain, shift = (
            model.get_param(name) for name in block_params(depth)[6 * block : 6 * block + 6]
        )
        hidden = recurrent.shape[2]
        states = xp.empty((len(x), 2, hidden), "float32")
        for side in range(2):
            if block == 0:
                gates = (vectors @ inputs[side].T)[rows[words[side]]]
            else:
                gates = x[words[side]] @ inputs[side].T
            gates += bias[side]
            states[words[side], side] = _recur(xp, gates, recurrent[side].T, bounds.tolist())
        x += states.reshape(len(x), -1) @ project.T
        x = layer_norm(x)
        x *= gain
        x += shift
    return x


def _recur(xp: Any, gates: Any, recurrent: Any, bounds: list[int]) -> Any:
    hidden = len(recurrent)
    # sigmoid(x) = (tanh(x / 2) + 1) / 2, so one vectorized tanh serves all four gates.
    scale = xp.full(_N_GATES * hidden, 0.5, "float32")
    scale[2 * hidden : 3 * hidden] = 1.0
    offset = 1.0 - scale
    states = xp.empty((len(gates), hidden), "float32")
    cell = xp.zeros((bounds[1], hidden), "float32")
    previous = 0
    for first, last in zip(bounds, bounds[1:]):
        g, cell = gates[first:last], cell[: last - first]
        if first:
            g += states[previous : previous + last - first] @ recurrent
        g *= scale
        xp.tanh(g, out=g)
        g *= scale
        g += offset
        cell *= g[:, hidden : 2 * hidden]
        cell += g[:, :hidden] * g[:, 2 * hidden : 3 * hidden]
        xp.multiply(xp.tanh(cell), g[:, 3 * hidden :], out=states[first:last])
        previous = first
    return states

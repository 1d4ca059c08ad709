"""Compiled pieces of the BiLSTM's prediction on a CPU. Large products are left to BLAS."""

import numpy
from numpy import float32, ndarray

from ..compiling import compiled

EPSILON = 1e-5
_ONE, _HALF = float32(1.0), float32(0.5)
_SATURATED = float32(6.29)  # where the approximation of tanh reaches 1


@compiled
def _tanh(x: float32) -> float32:
    """The [9/8] Padé approximant, within 1e-5. Unlike the library's tanh, it vectorizes."""
    x = _SATURATED if x > _SATURATED else x
    x = -_SATURATED if x < -_SATURATED else x
    s = x * x
    above = (((s + float32(990)) * s + float32(135135)) * s + float32(4729725)) * s
    below = (((float32(45) * s + float32(13860)) * s + float32(945945)) * s + float32(16216200)) * s
    return x * (above + float32(34459425)) / (below + float32(34459425))


@compiled
def _sigmoid(x: float32) -> float32:
    return _tanh(x * _HALF) * _HALF + _HALF


@compiled
def step(
    inputs: ndarray, rows: ndarray, bias: ndarray, gates: ndarray, cells: ndarray, out: ndarray
) -> None:
    """One step for some sentences. `gates` comes with the recurrent product, and is scratch."""
    size = cells.shape[1]
    for i in range(len(rows)):
        own, given, cell, state = gates[i], inputs[rows[i]], cells[i], out[i]
        for k in range(4 * size):
            own[k] += given[k] + bias[k]
        enter, forget = own[:size], own[size : 2 * size]
        candidate, leave = own[2 * size : 3 * size], own[3 * size :]
        for k in range(size):
            cell[k] = cell[k] * _sigmoid(forget[k]) + _sigmoid(enter[k]) * _tanh(candidate[k])
        for k in range(size):
            state[k] = _tanh(cell[k]) * _sigmoid(leave[k])


@compiled
def narrow_steps(
    inputs: ndarray,
    rows: ndarray,
    bias: ndarray,
    recurrent: ndarray,
    bounds: ndarray,
    first_step: int,
    gates: ndarray,
    cells: ndarray,
    states: ndarray,
) -> None:
    """The last steps, which serve too few sentences to be worth a call to BLAS each."""
    for t in range(first_step, len(bounds) - 1):
        first, last = bounds[t], bounds[t + 1]
        if t > 0:
            for i in range(last - first):
                _multiply(recurrent, states[bounds[t - 1] + i], gates[i])
        step(inputs, rows[first:last], bias, gates, cells, states[first:last])


@compiled
def _multiply(matrix: ndarray, vector: ndarray, out: ndarray) -> None:
    for row in range(0, len(matrix), 4):  # four at once, to share the loads of the vector
        a = b = c = d = float32(0.0)
        for k in range(len(vector)):
            a += matrix[row, k] * vector[k]
            b += matrix[row + 1, k] * vector[k]
            c += matrix[row + 2, k] * vector[k]
            d += matrix[row + 3, k] * vector[k]
        out[row], out[row + 1], out[row + 2], out[row + 3] = a, b, c, d


@compiled
def add_and_normalize(x: ndarray, change: ndarray, gain: ndarray, shift: ndarray) -> None:
    """x = LayerNorm(x + change)."""
    size = x.shape[1]
    for i in range(len(x)):
        row, added = x[i], change[i]
        total = squares = float32(0.0)
        for k in range(size):
            row[k] += added[k]
            total += row[k]
        mean = total / float32(size)
        for k in range(size):
            squares += (row[k] - mean) * (row[k] - mean)
        scale = _ONE / numpy.sqrt(squares / float32(size) + float32(EPSILON))
        for k in range(size):
            row[k] = (row[k] - mean) * scale * gain[k] + shift[k]

"""The compiled steps of an LSTM. Products in float32 for many sentences are left to BLAS."""

import numpy
from numpy import float32, int32, ndarray

from ..compiling import compiled, internal
from .pair_kernels import multiply_pairs

_HALF = float32(0.5)
_SATURATED = float32(6.29)  # where the approximation of tanh reaches 1


@internal
def _tanh(x: float32) -> float32:
    """The [9/8] Padé approximant, within 1e-5. Unlike the library's tanh, it vectorizes."""
    x = _SATURATED if x > _SATURATED else x
    x = -_SATURATED if x < -_SATURATED else x
    s = x * x
    above = (((s + float32(990)) * s + float32(135135)) * s + float32(4729725)) * s
    below = (((float32(45) * s + float32(13860)) * s + float32(945945)) * s + float32(16216200)) * s
    return x * (above + float32(34459425)) / (below + float32(34459425))


@internal
def _sigmoid(x: float32) -> float32:
    return _tanh(x * _HALF) * _HALF + _HALF


@compiled
def run_steps(
    first_step: int,
    last_step: int,
    multiply: bool,
    matrix: ndarray,
    panels: ndarray,
    scales: ndarray,
    levels: float,
    inputs: ndarray,
    side: int,
    rows: ndarray,
    words: ndarray,
    bounds: ndarray,
    gates: ndarray,
    carried: ndarray,
    whole: ndarray,
    states: ndarray,
) -> None:
    """Take some steps in one direction. `lstm._recur` describes the arrays.

    The last states are multiplied by the `panels`, if there are any, or by the matrix, if
    `multiply` is set. Otherwise `gates` comes with that product.
    """
    size = states.shape[2]
    for t in range(first_step, last_step):
        count = bounds[t + 1] - bounds[t]
        if len(panels):
            multiply_pairs(whole, count, panels, gates)
        for i in range(count):
            place = bounds[t] + i
            own, last, cell = gates[i], carried[0, i], carried[1, i]
            given, state = inputs[rows[place], side], states[words[place], side]
            if multiply:
                _multiply(last, matrix, own)
            for k in range(4 * size):
                own[k] = own[k] * scales[k] + given[k]
            enter, forget, candidate, leave = own, own[size:], own[2 * size :], own[3 * size :]
            for k in range(size):
                cell[k] = cell[k] * _sigmoid(forget[k]) + _sigmoid(enter[k]) * _tanh(candidate[k])
            for k in range(size):
                state[k] = _tanh(cell[k]) * _sigmoid(leave[k])
            for k in range(size):
                last[k] = numpy.rint(state[k] * float32(levels)) if levels else state[k]
            if len(panels):
                for k in range(size):
                    whole[i, k] = int32(last[k])


@internal
def _multiply(vector: ndarray, matrix: ndarray, out: ndarray) -> None:
    for k in range(len(out)):
        out[k] = 0.0
    n_whole = len(vector) // 4 * 4
    for row in range(0, n_whole, 4):  # four at once, to share the stores
        a, b, c, d = vector[row], vector[row + 1], vector[row + 2], vector[row + 3]
        for k in range(len(out)):
            out[k] += (
                a * matrix[row, k]
                + b * matrix[row + 1, k]
                + c * matrix[row + 2, k]
                + d * matrix[row + 3, k]
            )
    for row in range(n_whole, len(vector)):
        for k in range(len(out)):
            out[k] += vector[row] * matrix[row, k]

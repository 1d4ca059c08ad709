"""The engine's compiled loops. They write into their arguments, and no row affects another."""

from typing import NamedTuple

import numpy
from numpy import float32, int32, ndarray

from ..compiling import internal, kernel
from .tile_kernels import (
    LANES,
    NARROW_ROWS,
    TILE_COLUMNS,
    TILE_ROWS,
    ZERO_LEVEL,
    byte_tile,
    float_tile,
    narrow_tile,
)

_ONE, _HALF = float32(1.0), float32(0.5)
_BLOCK_ROWS = 48  # of the input, which stay in the cache while the panels pass


class Matrix(NamedTuple):
    """Weights in the order in which tiles read them. Outputs are padded to whole panels."""

    panels: ndarray  # (panels, cells of the input, TILE_COLUMNS) int32
    offsets: ndarray  # (outputs,) the sums that an input of zeros gives
    scales: ndarray  # (outputs,)
    bias: ndarray  # (outputs,)
    is_int8: bool


class Inputs(NamedTuple):
    """Room for the rows that a Matrix multiplies, padded to whole tiles."""

    levels: ndarray  # (rows, 4 * cells) uint8; the next is the same memory
    floats: ndarray  # (rows, cells)
    steps: ndarray  # (rows,) what one level stands for


@kernel
def multiply(matrix: Matrix, x: ndarray, n_rows: int, inputs: Inputs, out: ndarray) -> None:
    """In int8 each row is rounded with a step of its own, and the sums are exact."""
    levels, floats, steps = inputs
    scaling = (steps, matrix.offsets, matrix.scales, matrix.bias)
    for first in range(0, n_rows, _BLOCK_ROWS):
        last = min(first + _BLOCK_ROWS, n_rows)
        for i in range(numpy.uintp(first), numpy.uintp(last)):
            if not matrix.is_int8:
                for k in range(x.shape[1]):
                    floats[i, k] = x[i, k]
                continue
            largest = int32(1 << 28)  # as a float, a little above zero
            for k in range(x.shape[1]):  # sizes are in the order of their bits, and this vectorizes
                largest = max(largest, int32(float32(x[i, k]).view(int32) & 0x7FFFFFFF))
            steps[i] = int32(largest).view(float32) / float32(127)
            inverse = _ONE / steps[i]
            for k in range(x.shape[1]):
                levels[i, k] = int32(x[i, k] * inverse + float32(128.5)) + (ZERO_LEVEL - 128)
        for number in range(len(matrix.panels)):
            panel, column = matrix.panels[number], number * TILE_COLUMNS
            for row in range(first, last, TILE_ROWS):
                if matrix.is_int8:
                    byte_tile(floats, panel, out, row, column, scaling)
                else:
                    float_tile(floats, panel, out, row, column, scaling)


@kernel
def add_rows(x: ndarray, ids: ndarray, out: ndarray) -> None:
    for i in range(len(ids)):
        for j in range(ids.shape[1]):
            row = numpy.uintp(ids[i, j])
            for k in range(out.shape[1]):
                out[i, k] += x[row, k]


@kernel
def add_and_normalize(
    x: ndarray, change: ndarray, gain: ndarray, shift: ndarray, epsilon: float
) -> None:
    """change = LayerNorm(x + change), for (rows, width) arrays."""
    size = x.shape[1]
    for i in range(len(x)):
        total = squares = float32(0.0)
        for k in range(size):
            change[i, k] += x[i, k]
            total += change[i, k]
        mean = total / float32(size)
        for k in range(size):
            squares += (change[i, k] - mean) * (change[i, k] - mean)
        scale = _ONE / numpy.sqrt(squares / float32(size) + float32(epsilon))
        for k in range(size):
            change[i, k] = (change[i, k] - mean) * scale * gain[k] + shift[k]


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


class Sweep(NamedTuple):
    """One direction of an LSTM over sentences, longest first. Step t takes a word of each."""

    firsts: ndarray  # (sentences,) the word that each starts with
    lengths: ndarray  # (sentences,)
    side: int  # 0 from the left, 1 from the right
    last: ndarray  # (sentences, hidden) states, from zero
    cells: ndarray  # (sentences, hidden) from zero
    gates: ndarray  # (sentences, 4 * hidden), both padded


@kernel
def run_lstm(
    matrix: Matrix, given: ndarray, rows: ndarray, sweep: Sweep, inputs: Inputs, states: ndarray
) -> None:
    """Fill one side of (words, 2, hidden) states. `given[rows]` has each word's part of the gates.

    The gates are in PyTorch's order: input, forget, cell, output.
    """
    firsts, lengths, side, last, cells, gates = sweep
    count, size = len(lengths), numpy.uintp(states.shape[2])
    for t in range(lengths[0]):
        while lengths[count - 1] <= t:
            count -= 1
        multiply(matrix, last, count, inputs, gates)
        for i in range(count):
            word = firsts[i] + (-t if side else t)
            own, state = given[rows[word], side], states[word, side]
            for k in range(len(own)):
                gates[i, k] = _tanh(gates[i, k] + own[k])
            for k in range(size):
                enter, forget = gates[i, k] + _ONE, gates[i, size + k] + _ONE
                cell = (cells[i, k] * forget + gates[i, size + size + k] * enter) * _HALF
                leave = (gates[i, size + size + size + k] + _ONE) * _HALF
                cells[i, k] = cell
                last[i, k] = state[k] = _tanh(cell) * leave


# Abramowitz and Stegun, 7.1.28: erf within 3e-7. Unlike the library's erf, it vectorizes.
_A1, _A2, _A3, _A4, _A5, _A6 = map(
    float32, (0.0705230784, 0.0422820123, 0.0092705272, 0.0001520143, 0.0002765672, 0.0000430638)
)


@kernel
def gelu(x: ndarray) -> None:
    """Of a flat array."""
    for k in range(len(x)):
        size = abs(x[k])
        z = size * float32(0.5**0.5)
        z = float32(5.0) if z > float32(5.0) else z
        p = _ONE + z * (_A1 + z * (_A2 + z * (_A3 + z * (_A4 + z * (_A5 + z * _A6)))))
        p *= p
        p *= p
        p *= p
        x[k] = _HALF * (x[k] + size - size / (p * p))


@internal
def _power_of_two(x: float32) -> float32:
    """For x up to 0, within a share of 4e-6. Unlike the library's, it vectorizes."""
    x = x if x > float32(-100) else float32(-100)
    whole = int32(x - _HALF)
    r = (x - float32(whole)) * float32(numpy.log(2))
    series = _HALF + r * (float32(1 / 6) + r * (float32(1 / 24) + r * float32(1 / 120)))
    return (_ONE + r * (_ONE + r * series)) * int32((whole + 127) << 23).view(float32)


class Attention(NamedTuple):
    """Room for the longest window. Queries run along the rows, padded to whole vectors."""

    across: ndarray  # (width, queries) the queries
    sums: ndarray  # (queries, width + LANES)
    weights: ndarray  # (keys, heads * queries)
    best: ndarray  # (heads * queries,)
    totals: ndarray  # (heads * queries,)


@kernel
def attend(roles: ndarray, sizes: ndarray, n_heads: int, room: Attention, out: ndarray) -> None:
    """(pieces, width) from (pieces, 3 * width) queries, keys and values, window by window.

    Tiles read whole vectors, so memory must go on after `roles` unless the heads are as wide.
    """
    across, sums, weights, best, totals = room
    width, start = out.shape[1], 0
    depth = width // n_heads
    scale = float32(numpy.log2(numpy.e) / numpy.sqrt(depth))
    for size in sizes:
        own, result, padded = roles[start:], out[start:], -(-size // LANES) * LANES
        for k in range(width):
            for i in range(size):
                across[k, i] = own[i, k]
        for head in range(n_heads):
            keys, queries = own[:, width + head * depth :], across[head * depth :][:depth]
            for query in range(0, size, LANES):
                for key in range(0, size, NARROW_ROWS):
                    narrow_tile(keys, queries[:, query:], weights, key, head * padded + query, None)
        for k in range(n_heads * padded):
            best[k], totals[k] = weights[0, k], 0.0
        for i in range(size):
            for k in range(n_heads * padded):
                best[k] = weights[i, k] if weights[i, k] > best[k] else best[k]
        for i in range(size):
            for k in range(n_heads * padded):
                weights[i, k] = _power_of_two((weights[i, k] - best[k]) * scale)
                totals[k] += weights[i, k]
        for head in range(n_heads):
            shares, values = weights[:, head * padded :].T, own[:size, 2 * width + head * depth :]
            for query in range(0, size, NARROW_ROWS):
                for k in range(0, depth, LANES):
                    narrow_tile(shares, values[:, k:], sums, query, head * depth + k, None)
        for i in range(size):
            for head in range(n_heads):
                share, first = _ONE / totals[head * padded + i], numpy.uintp(head * depth)
                for k in range(first, first + numpy.uintp(depth)):
                    result[i, k] = sums[i, k] * share
        start += size

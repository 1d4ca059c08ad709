"""The form that predicts on a CPU: a layer's weights, packed once for the compiled kernels.

A row's result does not depend on the other rows by a single bit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy
from numpy import ndarray
from thinc.api import Model

from ..compiling import aligned
from . import layer_kernels as kernels
from .flat import Words, starts_of
from .rounding import INT8, LEVELS, floats_of, round_rows, stored
from .sentences import encode_words
from .tile_kernels import LANES, NARROW_ROWS, TILE_COLUMNS, TILE_ROWS, ZERO_LEVEL


def _padded(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def _fixed(array: ndarray) -> ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def _pack(weights: ndarray, scales: ndarray | None, bias: ndarray | None) -> kernels.Matrix:
    """From (outputs, inputs) float32, or int8 with (outputs,) scales."""
    extra = -len(weights) % TILE_COLUMNS
    whole = numpy.pad(weights, [(0, extra), (0, -weights.shape[1] % (4 // weights.itemsize))])
    cells = whole.view("int32").reshape(len(whole) // TILE_COLUMNS, TILE_COLUMNS, -1)
    panels = aligned(len(cells), cells.shape[2], TILE_COLUMNS, dtype="int32")
    panels[:] = cells.swapaxes(1, 2)
    offsets = numpy.zeros(len(whole), "int32")
    if scales is not None:
        offsets += ZERO_LEVEL * whole.sum(axis=1, dtype="int32")
    zeros = numpy.zeros(len(weights), "float32")
    columns = (numpy.pad(zeros if c is None else c.ravel(), (0, extra)) for c in (scales, bias))
    return kernels.Matrix._make([*map(_fixed, (panels, offsets, *columns)), scales is not None])


def _room_for(matrix: kernels.Matrix, n_rows: int) -> tuple[kernels.Inputs, ndarray]:
    """For the inputs and the outputs of a product."""
    n_rows = _padded(n_rows, TILE_ROWS)
    floats = aligned(n_rows, matrix.panels.shape[1])
    floats[-TILE_ROWS:] = 0  # what lies in padding must not be a number that is slow to multiply
    inputs = kernels.Inputs(floats.view("uint8"), floats, numpy.zeros(n_rows, "float32"))
    return inputs, aligned(n_rows, len(matrix.bias))


@dataclass(frozen=True)
class Dense:
    matrix: kernels.Matrix
    width: int

    def __call__(self, x: ndarray) -> ndarray:
        inputs, out = _room_for(self.matrix, len(x))
        kernels.multiply(self.matrix, x, len(x), inputs, out)
        return numpy.ascontiguousarray(out[: len(x), : self.width])


@dataclass(frozen=True)
class Table:
    rows: ndarray
    scales: ndarray | None  # of each row, if they are int8

    def __call__(self, ids: ndarray, shares: ndarray | None = None) -> ndarray:
        if self.scales is not None:
            shares = self.scales[ids] if shares is None else self.scales[ids] * shares
        return Engine.sum_rows(self.rows, ids, shares)


@dataclass(frozen=True)
class Norm:
    gain: ndarray
    shift: ndarray
    epsilon: float

    def __call__(self, x: ndarray, change: ndarray) -> ndarray:
        kernels.add_and_normalize(x, change, self.gain, self.shift, self.epsilon)
        return change


@dataclass(frozen=True)
class BiLSTM:
    input: Dense
    recurrent: Sequence[kernels.Matrix]  # for each side

    def __call__(self, x: ndarray, rows: ndarray | None, lengths: ndarray) -> ndarray:
        given, hidden = self.input(x).reshape(len(x), 2, -1), self.input.width // 8
        rows = numpy.arange(len(x)) if rows is None else rows
        order = numpy.argsort(-lengths, kind="stable")
        starts, lengths = starts_of(lengths)[order], lengths[order]
        states = aligned(len(rows), 2, hidden)
        inputs, gates = _room_for(self.recurrent[0], len(lengths))
        for side, firsts in enumerate([starts, starts + lengths - 1]):
            last, cells = numpy.zeros((2, len(lengths), hidden), "float32")
            sweep = kernels.Sweep(firsts, lengths, side, last, cells, gates)
            kernels.run_lstm(self.recurrent[side], given, rows, sweep, inputs, states)
        return states.reshape(len(rows), -1)


class Engine:
    """See `form.Form`."""

    learns, dropout = False, 0.0

    def __init__(self, layer: Model) -> None:
        self._layer = layer

    def _matrix(self, name: str) -> tuple[ndarray, ndarray | None]:
        """(outputs, inputs) weights, and their (outputs,) scales if they multiply in int8."""
        attrs, (weights, scales) = self._layer.attrs, stored(self._layer, name)
        if not (attrs.get(INT8) and name in attrs["dense_matrices"]):
            weights, scales = floats_of(self._layer, name), None
        elif scales is None:  # too small to have been stored rounded
            weights, scales = round_rows(weights, LEVELS)
        return weights.reshape(-1, weights.shape[-1]), None if scales is None else scales.ravel()

    def dense(self, name: str, bias: str | None = None) -> Dense:
        weights, scales = self._matrix(name)
        shift = self._layer.get_param(bias) if bias else None
        return Dense(_pack(weights, scales, shift), len(weights))

    def table(self, name: str) -> Table:
        rows, scales = stored(self._layer, name)
        rows = _fixed(rows.reshape(-1, rows.shape[-1]))
        return Table(rows, None if scales is None else _fixed(scales.ravel()))

    def norm(self, width: int, gain: str | None, shift: str | None, epsilon: float) -> Norm:
        plain = numpy.ones(width, "float32"), numpy.zeros(width, "float32")
        first, second = map(self._layer.get_param, (gain, shift)) if gain else plain
        return Norm(_fixed(first), _fixed(second), epsilon)

    def bilstm(self, input: str, recurrent: str, bias: str) -> BiLSTM:
        # sigmoid(x) is (tanh(x / 2) + 1) / 2, so with three gates halved, all four take a tanh.
        shift = self._layer.get_param(bias).ravel()
        factors = numpy.tile(numpy.array([0.5, 0.5, 1, 0.5], "float32").repeat(len(shift) // 8), 2)

        def halved(name: str, rows: slice, bias: ndarray | None = None) -> kernels.Matrix:
            weights, scales = self._matrix(name)
            if scales is None:
                return _pack((weights * factors[:, None])[rows], None, bias)
            return _pack(weights[rows], (scales * factors)[rows], bias)

        sides = slice(len(shift) // 2), slice(len(shift) // 2, None)
        given = Dense(halved(input, slice(None), shift * factors), len(shift))
        return BiLSTM(given, tuple(halved(recurrent, side) for side in sides))

    @staticmethod
    def sum_rows(x: ndarray, ids: ndarray, shares: ndarray | None = None) -> ndarray:
        if shares is None and ids.shape[1] > 1:
            out = numpy.zeros((len(ids), x.shape[1]), "float32")
            kernels.add_rows(x, numpy.ascontiguousarray(ids, "int64"), out)
            return out
        rows = x.take(ids, 0).astype("float32", copy=False)
        return rows[:, 0] if shares is None else numpy.einsum("nk,nkw->nw", shares, rows)

    @staticmethod
    def attend(roles: ndarray, sizes: ndarray, n_heads: int) -> ndarray:
        width, longest = roles.shape[1] // 3, _padded(int(sizes.max()), max(LANES, NARROW_ROWS))
        given = numpy.pad(roles, [(0, LANES), (0, 0)]) if width // n_heads % LANES else roles
        across, sums = numpy.zeros((width, longest), "float32"), aligned(longest, width + LANES)
        weights = aligned(longest, n_heads * longest + LANES)
        room = kernels.Attention(across, sums, weights, *aligned(2, n_heads * longest))
        kernels.attend(given, sizes, n_heads, room, out := aligned(len(roles), width))
        return out

    @staticmethod
    def activate(x: ndarray, kind: str) -> ndarray:
        if kind == "relu":
            return numpy.maximum(x, 0, out=x)
        if kind == "tanh":
            return x / 2 * (1 + numpy.tanh((2 / numpy.pi) ** 0.5 * (x + 0.044715 * x * x * x)))
        kernels.gelu(x.reshape(-1))
        return x

    @staticmethod
    def join(parts: Sequence[ndarray]) -> ndarray:
        return numpy.concatenate(parts, axis=1)

    @staticmethod
    def run(layer: Model, words: Words) -> ndarray:
        return numpy.ascontiguousarray(encode_words(layer, words, False)[0], "float32")

    @staticmethod
    def drop(x: ndarray) -> ndarray:
        return x

    tensor = array = to_numpy = drop

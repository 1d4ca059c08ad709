"""Products of a few rows of 16-bit whole numbers, for the steps of an int8 LSTM.

An x86 processor multiplies and adds two such pairs in the room of one float32. Numba's loops do
not compile to that instruction, so the innermost one is written in LLVM's portable vectors.
"""

import platform
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy import ndarray

from ..compiling import internal

TILE_ROWS, _TILE_COLUMNS = 4, 16  # as many sums as stay in registers
_ON_X86 = platform.machine().lower() in ("x86_64", "amd64")
# Before Numba 0.62, LLVM does not find the instruction, and the loop is slower than BLAS.
_FIRST_LLVM = (20,)


def pairs_pay(hidden: int) -> bool:
    """Whether an LSTM of this size fills whole tiles, and the instruction is at hand."""
    # A size of 4 fills tiles too, but the levels of its states would overflow 16 bits.
    return _ON_X86 and binding.llvm_version_info >= _FIRST_LLVM and hidden % 8 == 0


def as_panels(matrix: ndarray) -> ndarray:
    """(inputs, outputs) to (panels, pairs of inputs, a tile's outputs, 2), as the loop reads it."""
    split = matrix.reshape(len(matrix) // 2, 2, -1, _TILE_COLUMNS)
    return split.transpose(2, 0, 3, 1).astype("int16", order="C")


@internal
def multiply_pairs(x: ndarray, n_rows: int, panels: ndarray, out: ndarray) -> None:
    """The first rows of int16 `x` times the matrix, into float32 `out`. Both have whole tiles."""
    for number in range(len(panels)):
        panel = panels[number]
        for row in range(0, n_rows, TILE_ROWS):
            _multiply_tile(x, panel, out, row, number * _TILE_COLUMNS)


@intrinsic
def _multiply_tile(_: Any, x: Any, panel: Any, out: Any, row: Any, column: Any) -> Any:
    return types.void(x, panel, out, types.intp, types.intp), _write_tile


def _write_tile(context: Any, code: Any, signature: Any, args: Any) -> None:
    x, panel, out = (
        context.make_array(kind)(context, code, value)
        for kind, value in zip(signature.args[:3], args)
    )
    first_row, column = args[3:]
    index, pair = column.type, ir.IntType(32)
    sums, floats = ir.VectorType(pair, _TILE_COLUMNS), ir.VectorType(ir.FloatType(), _TILE_COLUMNS)
    narrow, wide = (ir.VectorType(ir.IntType(bits), 2 * _TILE_COLUMNS) for bits in (16, 32))

    def pointer(array: Any, row: Any, offset: Any, kind: Any) -> Any:
        start = code.mul(row, code.extract_value(array.shape, 1))
        return code.bitcast(code.gep(array.data, [code.add(start, offset)]), kind.as_pointer())

    def lanes(vector: Any, numbers: Any) -> Any:
        return code.shuffle_vector(vector, vector, sums(list(numbers)))

    rows = [code.add(first_row, index(i)) for i in range(TILE_ROWS)]
    totals = [cgutils.alloca_once_value(code, sums(None)) for _ in rows]
    with cgutils.for_range(code, code.extract_value(panel.shape, 0)) as loop:
        place = code.gep(code.bitcast(panel.data, narrow.as_pointer()), [loop.index])
        weights = code.sext(code.load(place, align=2), wide)
        for row, total in zip(rows, totals):
            inputs = code.load(pointer(x, row, code.mul(loop.index, index(2)), pair), align=2)
            repeated = lanes(code.insert_element(sums(None), inputs, pair(0)), [0] * sums.count)
            products = code.mul(code.sext(code.bitcast(repeated, narrow), wide), weights)
            even, odd = (lanes(products, range(first, wide.count, 2)) for first in (0, 1))
            code.store(code.add(code.load(total), code.add(even, odd)), total)
    for row, total in zip(rows, totals):
        code.store(code.sitofp(code.load(total), floats), pointer(out, row, column, floats), 4)

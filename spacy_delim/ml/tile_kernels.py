"""The innermost loop of every matrix product: a tile of sums that stays in registers.

Numba's loops do not compile to the instructions that multiply bytes, so this one is written in
LLVM's vectors. It works on cells of four bytes, each of which holds one float32 or four int8.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_FEATURES = set(cpu_target.target_context.codegen().magic_tuple()[2].split(","))
LANES = 16 if "+avx512bw" in _FEATURES else 8 if "+avx2" in _FEATURES else 4
TILE_ROWS, TILE_COLUMNS = 4, LANES * (2 if LANES == 8 else 4)  # AVX2 has half the registers
NARROW_ROWS = 8  # of a tile that is one vector wide
# x86 multiplies unsigned by signed bytes, so there the inputs are shifted.
ZERO_LEVEL = 128 if LANES > 4 else 0

_INTS, _FLOATS = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.FloatType(), LANES)
_SHORTS, _BYTES = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(ir.IntType(8), 4 * LANES)
_PAIR_SUMS = {
    16: ("x86.avx512.pmaddubs.w.512", "x86.avx512.pmaddw.d.512"),
    8: ("x86.avx2.pmadd.ub.sw", "x86.avx2.pmadd.wd"),
}


def _call(code: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return code.call(cgutils.get_or_insert_function(code.module, kind, f"llvm.{name}"), args)


def _add_floats(code: Any, sums: Any, x: Any, weights: Any) -> Any:
    terms = (code.bitcast(vector, _FLOATS) for vector in (x, weights, sums))
    return code.bitcast(_call(code, f"fmuladd.v{LANES}f32", _FLOATS, *terms), _INTS)


def _add_bytes(code: Any, sums: Any, x: Any, weights: Any) -> Any:
    """Each lane gains the four products of its bytes. Every way gives the very same sums."""
    if "+avx512vnni" in _FEATURES or LANES == 8 and "+avxvnni" in _FEATURES:
        return _call(code, f"x86.avx512.vpdpbusd.{32 * LANES}", _INTS, sums, x, weights)
    x, weights = code.bitcast(x, _BYTES), code.bitcast(weights, _BYTES)
    if LANES > 4:
        of_bytes, of_shorts = _PAIR_SUMS[LANES]
        pairs = _call(code, of_bytes, _SHORTS, x, weights)
        return code.add(sums, _call(code, of_shorts, _INTS, pairs, _SHORTS([1] * 2 * LANES)))
    if "+dotprod" in _FEATURES:
        return _call(code, "aarch64.neon.sdot.v4i32.v16i8", _INTS, sums, x, weights)
    wide = ir.VectorType(ir.IntType(32), 4 * LANES)
    products = code.mul(code.sext(x, wide), code.sext(weights, wide))
    for first in range(4):
        every_fourth = _INTS(list(range(first, 4 * LANES, 4)))
        sums = code.add(sums, code.shuffle_vector(products, products, every_fourth))
    return sums


def _write_tile(
    add: Callable, n_rows: int, n_vectors: int, context: Any, code: Any, signature: Any, args: Any
) -> None:
    x, weights, out = (
        context.make_array(kind)(context, code, value)
        for kind, value in zip(signature.args[:3], args)
    )
    first_row, first_column, scaling = args[3:]
    index = first_row.type

    def load(array: Any, kind: Any, *place: Any) -> Any:
        return code.load(pointer(array, kind, *place), align=4)

    def pointer(array: Any, kind: Any, *place: Any) -> Any:
        address = array.data
        for i, stride in zip(place, cgutils.unpack_tuple(code, array.strides)):
            address = code.gep(code.bitcast(address, cgutils.voidptr_t), [code.mul(i, stride)])
        return code.bitcast(address, kind.as_pointer())

    def repeated(value: Any, kind: Any) -> Any:
        first = code.insert_element(kind(None), value, index(0))
        return code.shuffle_vector(first, first, _INTS(None))

    rows = [code.add(first_row, index(i)) for i in range(n_rows)]
    n_given = code.extract_value(x.shape, 0)
    read_rows = [code.select(code.icmp_signed("<", r, n_given), r, first_row) for r in rows]
    columns = [index(LANES * k) for k in range(n_vectors)]
    sums = [[cgutils.alloca_once_value(code, _INTS(None)) for _ in columns] for _ in rows]
    with cgutils.for_range(code, code.extract_value(weights.shape, 0)) as loop:
        start = pointer(weights, _INTS, loop.index, index(0))
        vectors = [code.load(code.gep(start, [index(k)]), align=4) for k in range(n_vectors)]
        for row, own in zip(read_rows, sums):
            cell = repeated(load(x, _INTS.element, row, loop.index), _INTS)
            for total, vector in zip(own, vectors):
                code.store(add(code, code.load(total), cell, vector), total)
    for row, own in zip(rows, sums):
        for column, total in zip((code.add(first_column, c) for c in columns), own):
            value = code.bitcast(code.load(total), _FLOATS)
            if signature.args[5] != types.none:
                steps, offsets, scales, bias = (
                    context.make_array(kind)(context, code, code.extract_value(scaling, i))
                    for i, kind in enumerate(signature.args[5])
                )
                if add is _add_bytes:
                    whole = code.sub(code.load(total), load(offsets, _INTS, column))
                    step = repeated(load(steps, _FLOATS.element, row), _FLOATS)
                    value = code.fmul(code.sitofp(whole, _FLOATS), step)
                    value = code.fmul(value, load(scales, _FLOATS, column))
                value = code.fadd(value, load(bias, _FLOATS, column))
            code.store(value, pointer(out, _FLOATS, row, column), 4)


def _tile(add: Callable, n_rows: int, n_vectors: int) -> Any:
    """tile(x, weights, out, row, column, scaling) writes x[row:] @ weights to out[row:, column:].

    It writes a whole tile, unchecked, even where x has fewer rows. `scaling` is None, or the rows'
    steps and the columns' offsets, scales and bias.
    """

    @intrinsic
    def tile(_: Any, x: Any, weights: Any, out: Any, row: Any, column: Any, scaling: Any) -> Any:
        signature = types.void(x, weights, out, types.intp, types.intp, scaling)
        return signature, partial(_write_tile, add, n_rows, n_vectors)

    return tile


byte_tile = _tile(_add_bytes, TILE_ROWS, TILE_COLUMNS // LANES)
float_tile = _tile(_add_floats, TILE_ROWS, TILE_COLUMNS // LANES)
narrow_tile = _tile(_add_floats, NARROW_ROWS, 1)

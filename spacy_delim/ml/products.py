"""Dense layers, in float32 or, for a model whose weights are rounded for it, in int8.

In int8 each row of the input has a scale of its own and the sums are exact, so a row's result does
not depend on the other rows by a single bit. `product.onnxtxt` is the source of the graph.
"""

import os
import weakref
from functools import cache
from pathlib import Path
from typing import Any

import numpy
from numpy import ndarray
from thinc.api import Model

from .pair_kernels import as_panels
from .row_kernels import restore_sums, round_inputs

INT8 = "int8"  # the attribute of a layer that predicts in int8. Training clears it.
# Without VNNI, a processor adds pairs of products in 16 bits, which eight-bit weights overflow.
LEVELS = 63
# Such a layer's table of spellings is most of its weights. It stays rounded until PyTorch needs it.
TABLE, TABLE_SCALES = "hashed", "hashed_scales"  # a parameter, and an attribute

_rounded: dict[int, tuple[ndarray, ndarray]] = {}
_paired: dict[int, ndarray] = {}


def dense(model: Model, x: Any, weights: str, bias: str | None = None) -> Any:
    """(rows, inputs) to (rows, outputs), by the named (..., outputs, inputs) parameter."""
    matrix = model.get_param(weights)
    shift = None if bias is None else model.get_param(bias).ravel()
    if not model.attrs.get(INT8) or model.ops.device_type != "cpu" or not len(x):
        y = x @ matrix.reshape(-1, matrix.shape[-1]).T
        return y if shift is None else model.ops.xp.add(y, shift, out=y)
    levels, scales = rounded(matrix)
    steps, whole = numpy.empty(len(x), "float32"), numpy.empty(x.shape, "uint8")
    round_inputs(numpy.ascontiguousarray(x), steps, whole)
    [sums] = _session().run(None, {"x": whole, "weights": levels})
    y = sums.view("float32")
    restore_sums(y, steps, scales, scales * 0 if shift is None else shift)
    return y


def round_rows(matrix: ndarray, levels: int) -> tuple[ndarray, ndarray]:
    """Whole numbers, and a (..., 1) scale for each row. Rounding again changes nothing."""
    scales = numpy.maximum(abs(matrix).max(axis=-1, keepdims=True), 1e-12) / levels
    return numpy.rint(matrix / scales).astype("int8"), scales.astype("float32")


def rounded(matrix: ndarray) -> tuple[ndarray, ndarray]:
    """(inputs, outputs) whole numbers and (outputs,) scales, kept as long as the matrix lives."""
    if id(matrix) not in _rounded:
        levels, scales = round_rows(matrix.reshape(-1, matrix.shape[-1]), LEVELS)
        _rounded[id(matrix)] = numpy.ascontiguousarray(levels.T), scales.ravel()
        weakref.finalize(matrix, _rounded.pop, id(matrix), None)
    return _rounded[id(matrix)]


def paired(levels: ndarray) -> ndarray:
    """The panels of whole numbers from `rounded`, kept as long as those live."""
    if id(levels) not in _paired:
        _paired[id(levels)] = as_panels(levels)
        weakref.finalize(levels, _paired.pop, id(levels), None)
    return _paired[id(levels)]


def table_rows(model: Model, rows: ndarray) -> Any:
    found = model.get_param(TABLE)[rows]
    return found * model.attrs[TABLE_SCALES][rows] if found.dtype == "int8" else found


def expand_table(model: Model) -> None:
    scales = model.attrs.pop(TABLE_SCALES, None)
    if scales is not None and model.get_param(TABLE).dtype == "int8":
        model.set_param(TABLE, model.get_param(TABLE) * model.ops.asarray(scales))


def forget(model: Model) -> None:
    """Call before a layer's weights change."""
    if model.attrs.pop(INT8, False):
        for name in filter(model.has_param, model.param_names):
            _rounded.pop(id(model.get_param(name)), None)


@cache
def _session() -> Any:
    # ONNX Runtime would otherwise keep an id for this machine and report to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # its older Windows backend ignores the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # no pool of threads, which a forked worker would hang on
    options.enable_mem_pattern = False  # it keeps a plan for every shape that it meets
    graph = Path(__file__).with_name("product.onnx").read_bytes()
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

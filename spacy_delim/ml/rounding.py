"""Weights in eight bits. A layer holds them as they were stored, until it learns."""

from string import ascii_lowercase
from typing import Any

import numpy
from numpy import ndarray
from thinc.api import Model, to_numpy

# Attributes of a layer.
INT8 = "int8"  # whether it multiplies by its `dense_matrices` in int8
SCALES = "scales"  # for each parameter that is rounded, a (..., 1) scale for each of its rows
# Without VNNI, a processor adds pairs of products in 16 bits, which eight-bit weights overflow.
LEVELS = 63
TABLES = ("hashed", "pieces", "words")  # large, and only ever looked up


def round_rows(matrix: ndarray, levels: int) -> tuple[ndarray, ndarray]:
    """Whole numbers, and a (..., 1) scale for each row."""
    scales = numpy.maximum(abs(matrix).max(axis=-1, keepdims=True), 1e-12) / levels
    return numpy.rint(matrix / scales).astype("int8"), scales.astype("float32")


def stored(layer: Model, name: str) -> tuple[ndarray, ndarray | None]:
    """A parameter, and its scales if it is rounded."""
    value, scales = to_numpy(layer.get_param(name)), layer.attrs.get(SCALES, {}).get(name)
    # Thinc turns every array to float32 as it moves a model to another device.
    return (value if scales is None else value.astype("int8", copy=False)), scales


def floats_of(layer: Model, name: str) -> ndarray:
    value, scales = stored(layer, name)
    return value if scales is None else value * scales


def is_frozen(layer: Model, name: str) -> bool:
    """A transformer's weights end in the number of their layer, and its embeddings in none."""
    number, n_frozen = name.lstrip(ascii_lowercase + "_"), layer.attrs.get("frozen_layers", 0)
    return int(number or 0) < n_frozen or name == "pieces" and not layer.attrs["train_pieces"]


def expand(layer: Any) -> None:
    """Call before a layer learns."""
    layer.attrs[INT8] = False
    for name in [name for name in layer.attrs.get(SCALES, ()) if not is_frozen(layer, name)]:
        layer.set_param(name, layer.ops.asarray(floats_of(layer, name)))
        del layer.attrs[SCALES][name]
